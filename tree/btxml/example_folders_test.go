package btxml_test

import (
	"fmt"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func ExampleFolders() {
	files, nodes := fstest.MapFS{
		"village/baker.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Baker"><SubTree ID="Greet"/></BehaviorTree></root>`)},
		"shared/social.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Greet"><Say text="Hello!"/></BehaviorTree></root>`)},
	}, talkingNodes()

	baker, err := btxml.Load(files, "village/baker.xml", nodes, btxml.Folders("../shared"))
	exitOn(err)
	fmt.Println(baker.Node(baker.Len() - 1).Source())
	// Output: shared/social.xml:1
}
