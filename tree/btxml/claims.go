package btxml

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Pool makes the name of p mean p, in Claim, TryClaim and ClaimAny.
func Pool[K comparable](r *Registry, p tree.Pool[K]) {
	if r.require(p.Name() != "", "a pool has no name; make it with tree.NewPool") &&
		r.require(r.pools[p.Name()] == nil, "pool %q is registered twice", p.Name()) {
		r.pools[p.Name()] = typedPool[K]{p}
	}
}

func claimKinds() []*kind {
	name := setting[string]("pool", "", "The name of the pool.")
	key := port{name: "key", typeIn: poolType(pool.key), doc: "What to take a place of, such as a target. A pool whose keys are struct{} needs none."}
	keys := port{name: "keys", required: true, typeIn: poolType(pool.keys), doc: "The keys to try, in order: a {variable}, or a list such as a;b;c."}
	chosen := port{name: "into", required: true, direction: document.Output, typeIn: poolType(pool.key), doc: "A variable that gets the key that was taken."}
	return []*kind{
		decorator("Claim", poolNode(pool.claim), name, key),
		decorator("TryClaim", poolNode(pool.tryClaim), name, key),
		decorator("ClaimAny", poolNode(pool.claimAny), name, keys, chosen),
	}
}

// A pool is a typedPool[K] for some K.
type pool interface {
	key() *valueType
	keys() *valueType
	claim(*site) tree.Node
	tryClaim(*site) tree.Node
	claimAny(*site) tree.Node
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

func (p typedPool[K]) claim(s *site) tree.Node {
	return tree.Claim(p.Pool, p.keyOf(s), s.child())
}

func (p typedPool[K]) tryClaim(s *site) tree.Node {
	return tree.TryClaim(p.Pool, p.keyOf(s), s.child())
}

// keyOf returns a key that the node follows only if it can change.
func (p typedPool[K]) keyOf(s *site) func(*tree.Context) K {
	if key := in[K](s, "key"); key.isComputed() {
		return key.function()
	}
	return in[K](s, "key").Get
}

func (p typedPool[K]) claimAny(s *site) tree.Node {
	return tree.ClaimAny(p.Pool, in[[]K](s, "keys").peek, output[K](s, "into"), s.child())
}

// An unknownPool stands for one of the game's, where no model describes it. It has one key.
type unknownPool struct{ typedPool[struct{}] }

func newUnknownPool(name string) unknownPool {
	return unknownPool{typedPool[struct{}]{tree.NewPool[struct{}](name, 1)}}
}

func (p unknownPool) claim(s *site) tree.Node {
	return tree.Claim(p.Pool, In[struct{}]{}.Get, s.child())
}
func (p unknownPool) tryClaim(s *site) tree.Node {
	return tree.TryClaim(p.Pool, In[struct{}]{}.Get, s.child())
}

func (p unknownPool) claimAny(s *site) tree.Node {
	return tree.ClaimAny(p.Pool, In[[]struct{}]{}.Get, hiddenVariable[struct{}](), s.child())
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

func poolNode(build func(pool, *site) tree.Node) func(*site) tree.Node {
	return func(s *site) tree.Node {
		pools := nameTable[pool]{"pool", "register it with btxml.Pool", s.registry.pools, func(name string) pool { return newUnknownPool(name) }}
		p := pools.findFor(s, s.arg("pool"), s.word("pool"))
		switch {
		case s.broken:
			return placeholder
		case s.arg("key") == nil && s.arg("keys") == nil && p.key().Size() > 0:
			s.report(s.Pos, "%s needs the port \"key\", of type %s; add key=\"...\"", s.Name, s.registry.nameOf(p.key()))
		}
		return build(p, s)
	}
}
