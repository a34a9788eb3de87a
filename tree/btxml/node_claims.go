package btxml

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Pool registers p under its name, for the pool port of Claim, TryClaim and ClaimAny. Their keys have
// the type K. A pool whose K is struct{} needs no key.
func Pool[K comparable](r *Registry, p tree.Pool[K]) {
	if r.require(p.Name() != "", "a pool has no name; make it with tree.NewPool") &&
		r.require(r.pools[p.Name()] == nil, "pool %q is registered twice", p.Name()) {
		r.pools[p.Name()] = typedPool[K]{p}
	}
}

func defineClaims() []*nodeDefinition {
	name := setting[string]("pool", "", "The name of the pool.")
	key := port{name: "key", typeFor: poolType(pool.key), doc: "What to take a place of, such as a target. A pool whose keys are struct{} needs none."}
	keys := port{name: "keys", required: true, typeFor: poolType(pool.keys), doc: "The keys to try, in order: a {variable}, or a list such as a;b;c."}
	chosen := port{name: "into", required: true, direction: document.Output, typeFor: poolType(pool.key), doc: "A variable that gets the key that was taken."}
	return []*nodeDefinition{
		decorator("Claim", poolNode(pool.claim), name, key),
		decorator("TryClaim", poolNode(pool.tryClaim), name, key),
		decorator("ClaimAny", poolNode(pool.claimAny), name, keys, chosen),
	}
}

// A pool is a typedPool[K] for some K.
type pool interface {
	key() *valueType
	keys() *valueType
	claim(*expandedNode) tree.Node
	tryClaim(*expandedNode) tree.Node
	claimAny(*expandedNode) tree.Node
	places() int
	setPlaces(c *tree.Context, key any, places int)
}

type typedPool[K comparable] struct{ tree.Pool[K] }

func (p typedPool[K]) key() *valueType  { return typeOf[K]() }
func (p typedPool[K]) keys() *valueType { return typeOf[[]K]() }

func (p typedPool[K]) places() int { return p.Places(tree.Agent{}, *new(K)) }

func (p typedPool[K]) setPlaces(c *tree.Context, key any, places int) {
	typedKey, _ := key.(K)
	if err := p.SetPlaces(c.Self(), typedKey, places); err != nil {
		c.Fail(err)
	}
}

func (p typedPool[K]) claim(x *expandedNode) tree.Node {
	return tree.Claim(p.Pool, p.keyOf(x), x.childNode())
}

func (p typedPool[K]) tryClaim(x *expandedNode) tree.Node {
	return tree.TryClaim(p.Pool, p.keyOf(x), x.childNode())
}

// keyOf returns the reader of the key port. A claim follows a key that comes from a variable, and reads
// a sensor or a literal only when it starts.
func (p typedPool[K]) keyOf(x *expandedNode) func(*tree.Context) K {
	if key := inputOf[K](x, "key"); key.isComputed() {
		return key.function()
	}
	return inputOf[K](x, "key").Get
}

func (p typedPool[K]) claimAny(x *expandedNode) tree.Node {
	return tree.ClaimAny(p.Pool, inputOf[[]K](x, "keys").peek, outputOf[K](x, "into"), x.childNode())
}

// An unknownPool stands in for a pool of the game's whose type of key is not known. It ignores the ports
// for keys, and has a single key.
type unknownPool struct{ typedPool[struct{}] }

func newUnknownPool(name string) unknownPool {
	return unknownPool{typedPool[struct{}]{tree.NewPool[struct{}](name, 1)}}
}

func (p unknownPool) claim(x *expandedNode) tree.Node {
	return tree.Claim(p.Pool, In[struct{}]{}.Get, x.childNode())
}
func (p unknownPool) tryClaim(x *expandedNode) tree.Node {
	return tree.TryClaim(p.Pool, In[struct{}]{}.Get, x.childNode())
}

func (p unknownPool) claimAny(x *expandedNode) tree.Node {
	return tree.ClaimAny(p.Pool, In[[]struct{}]{}.Get, hiddenVariable[struct{}](), x.childNode())
}

func poolType(of func(pool) *valueType) func(*Registry, *document.Element) *valueType {
	return func(r *Registry, el *document.Element) *valueType {
		name, _ := el.Attr("pool")
		if p := r.pools[strings.TrimSpace(name.Value)]; p != nil {
			return of(p)
		}
		return nil
	}
}

func poolNode(build func(pool, *expandedNode) tree.Node) func(*expandedNode) tree.Node {
	return func(x *expandedNode) tree.Node {
		pools := nameTable[pool]{"pool", "register it with btxml.Pool", x.registry.pools, func(name string) pool { return newUnknownPool(name) }}
		p := pools.findFor(x, x.arg("pool"), x.settingText("pool"))
		switch {
		case x.broken:
			return placeholder
		case x.arg("key") == nil && x.arg("keys") == nil && p.key().Size() > 0:
			x.report(x.Pos, "%s needs the port \"key\", of type %s; add key=\"...\"", x.Name, x.registry.nameOf(p.key()))
		}
		return build(p, x)
	}
}
