package btxml_test

import (
	"fmt"
	"log"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

type Stats struct {
	Name   string
	Damage int
	WindUp time.Duration
}

var (
	goblin = Stats{Name: "goblin", Damage: 2, WindUp: 200 * time.Millisecond}
	ogre   = Stats{Name: "ogre", Damage: 9, WindUp: time.Second}

	stats = tree.NewVar("stats", goblin)
)

type strikePorts struct {
	Damage btxml.In[int]    `port:",required"`
	Weapon btxml.In[string] `default:"club"`
}

func strike(p strikePorts) tree.Node {
	return tree.Script(func(c *tree.Context) { fmt.Println(p.Weapon.Get(c), "hits for", p.Damage.Get(c)) })
}

func Example_tuningInGo() {
	windUp := func(c *tree.Context) time.Duration { return stats.Get(c).WindUp }
	damage := func(c *tree.Context) int { return stats.Get(c).Damage }
	attack := tree.SubTree("Attack", tree.Sequence(
		tree.Sleep(windUp),
		btxml.MustBuild(nil, strike, strikePorts{Damage: btxml.InFunc(damage)}),
	))
	enemy := tree.MustCompile(tree.SubTree("Fight", attack), stats)

	bt, entries := startEnemies(enemy, 0, 0)
	defer bt.Close()
	entry := entries[1]
	err := stats.Write(bt.Agent(entry), ogre)
	exitOn(err)
	playTwoSeconds(bt)
	// Output:
	// club hits for 2
	// club hits for 9
}

const enemyXML = `
<root BTCPP_format="4">
  <BehaviorTree ID="Enemy">
    <SubTree ID="Fight"/>
  </BehaviorTree>
  <BehaviorTree ID="Fight">
    <SubTree ID="Attack" _skipIf="stats.damage < 1"/>
  </BehaviorTree>
  <BehaviorTree ID="Attack">
    <Sequence>
      <Sleep msec="{stats.wind_up}"/>
      <Strike damage="{stats.damage}"/>
    </Sequence>
  </BehaviorTree>
</root>
`

func Example_tuningInXML() {
	files := folderWith("enemy.xml", enemyXML)
	nodes := btxml.NewRegistry()
	btxml.Action(nodes, "Strike", strike)
	btxml.Var(nodes, stats)
	enemy, err := btxml.Load(files, "enemy.xml", nodes)
	exitOn(err)

	bt, entries := startEnemies(enemy, 0, 0)
	defer bt.Close()
	exitOn(stats.Write(bt.Agent(entries[1]), ogre))
	playTwoSeconds(bt)
	// Output:
	// club hits for 2
	// club hits for 9
}

func Example_tuningByGroup() {
	const goblins, ogres = 1, 2
	stats := tree.NewGroupVar("stats", goblin)
	nodes := strikingNodes()
	btxml.Var(nodes, stats)
	enemy, err := btxml.Load(folderWith("enemy.xml", enemyXML), "enemy.xml", nodes)
	exitOn(err)

	bt, _ := startEnemies(enemy, goblins, ogres, ogres)
	if err := stats.Write(bt.Group(ogres), ogre); err != nil {
		log.Fatal(err)
	}
	playTwoSeconds(bt)
	bt.Close()
	// Output:
	// club hits for 2
	// club hits for 9
	// club hits for 9
}

func Example_tuningByComponent() {
	nodes := strikingNodes()
	type Body struct{ Stats *Stats }
	body := donburi.NewComponentType[Body]()
	btxml.Sensor(nodes, "stats", func(c *tree.Context) *Stats { return tree.Component(c, body).Stats })
	enemy, err := btxml.Load(folderWith("enemy.xml", enemyXML), "enemy.xml", nodes)
	exitOn(err)

	bt, entries := startEnemies(enemy, 0, 0)
	defer bt.Close()
	donburi.Add(entries[0], body, &Body{&goblin})
	donburi.Add(entries[1], body, &Body{&ogre})
	playTwoSeconds(bt)
	// Output:
	// club hits for 2
	// club hits for 9
}

const kindsXML = `
<root BTCPP_format="4">
  <BehaviorTree ID="Goblin">
    <SubTree ID="Fight" power="2" weapon="knife"/>
  </BehaviorTree>
  <BehaviorTree ID="Ogre">
    <SubTree ID="Fight" power="9" weapon="log"/>
  </BehaviorTree>
  <BehaviorTree ID="Fight">
    <SubTree ID="Attack" damage="{power}" _autoremap="true"/>
  </BehaviorTree>
  <BehaviorTree ID="Attack">
    <Strike damage="{damage}" weapon="{weapon}"/>
  </BehaviorTree>
</root>
`

func Example_tuningBySubtreePorts() {
	files, nodes := folderWith("kinds.xml", kindsXML), strikingNodes()
	for _, kind := range []string{"Goblin", "Ogre"} {
		enemy, err := btxml.Load(files, "kinds.xml", nodes, btxml.Main(kind))
		exitOn(err)
		bt, _ := startEnemies(enemy, 0)
		playTwoSeconds(bt)
		bt.Close()
	}
	// Output:
	// knife hits for 2
	// log hits for 9
}

func ExampleMustBuild() {
	power, damage := tree.NewVar("power", 0), tree.NewVar("damage", 0)
	blow := btxml.MustBuild(nil, strike, strikePorts{Damage: btxml.InVar(damage)})
	fight := tree.SubTree("Attack", blow, damage.Is(power))
	goblinTree := tree.MustCompile(tree.SubTree("Fight", fight, power.With(2)))
	ogreTree := tree.MustCompile(tree.SubTree("Fight", fight, power.With(9)))

	kick := btxml.MustBuild(nil, strike, strikePorts{Damage: btxml.InValue(1), Weapon: btxml.InValue("boot")})

	for _, enemy := range []*tree.Tree{goblinTree, ogreTree, tree.MustCompile(kick)} {
		bt, _ := startEnemies(enemy, 0)
		playTwoSeconds(bt)
		bt.Close()
	}
	// Output:
	// club hits for 2
	// club hits for 9
	// boot hits for 1
}

func strikingNodes() *btxml.Registry {
	nodes := btxml.NewRegistry()
	btxml.Action(nodes, "Strike", strike)
	return nodes
}

// startEnemies makes a world with an agent in each of the groups, which runs t once.
func startEnemies(t *tree.Tree, groups ...uint32) (bt *systems.BehaviorSystem, entries []*donburi.Entry) {
	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{})
	exitOn(err)
	for _, group := range groups {
		entry := world.Entry(world.Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t, Group: group, Once: true})
		entries = append(entries, entry)
	}
	return bt, entries
}

func playTwoSeconds(bt *systems.BehaviorSystem) {
	for range 20 {
		bt.Step(100 * time.Millisecond)
	}
}
