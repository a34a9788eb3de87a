package loadargs

// An Origin is the arguments of a Load, and where that found the trees.
type Origin[Registry, Option any] struct {
	Args[Registry, Option]
	Folders []string // the further ones, relative to File
	Files   []string // all that it parsed, or tried to
}
