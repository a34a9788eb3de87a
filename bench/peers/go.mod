module github.com/kaiware-bt/kaiware/bench/peers

go 1.25.6 // the least that go-behaviortree allows

require (
	github.com/joeycumines/go-behaviortree v1.11.0
	github.com/kaiware-bt/kaiware v0.0.0
	github.com/magicsea/behavior3go v0.0.4
	github.com/yohamta/donburi v1.15.4
)

require (
	github.com/joeycumines/go-bigbuff v1.21.0 // indirect
	golang.org/x/text v0.41.0 // indirect
)

replace github.com/kaiware-bt/kaiware => ../..
