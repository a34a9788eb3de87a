package script

// An Access is what a script does with a name.
type Access uint8

// The accesses.
const (
	Read   Access = iota
	Update        // += -= *= /=
	Assign        // =
	Create        // :=
)

// A Use is one mention of a name, and what it says of the name's type.
type Use struct {
	Name   string // as written, with any @ and any fields; for a call, see [PartOfCall]
	Offset int    // in the script
	Access Access

	// Kind is, for Assign and Create, the kind of the value. For Read and Update
	// it is what the use suggests: String in mode == 'PLAY', Bool in !ready. It is
	// Unknown if that depends on names not known yet. Ints and floats mix, so a
	// variable for which both are suggested is best made a float. A number can
	// be tested like a bool, so it should win over a suggestion of Bool.
	Kind Kind

	// Like names something that probably has the same Go type: the other name in a := b, a = b or a == b, or
	// the parameter that the name is passed to. It may be empty. It carries what a Kind cannot, such as an
	// enum or a Duration.
	Like string

	// Guess is a kind to fall back on when nothing in the file gives a Kind. It is
	// Bool, Int, Float or String. Guess one name at a time, and ask again.
	Guess Kind
}

// AppendUses appends the script's mentions of names, in the order of evaluation: a value comes before
// the name that it is assigned to.
//
// known gives the kind of each variable, constant, field and part of a call, or Unknown if that is not
// settled. After a :=, an unknown name counts as having the kind of the assigned value. condition says
// whether the script will be compiled with [Script.Condition]. Wrong types are left for the compiler to
// report.
func (s *Script) AppendUses(uses []Use, known func(name string) Kind, condition bool) []Use {
	in := inference{uses: uses, known: known, created: map[string]Kind{}}
	var last inferredExpr
	for _, statement := range s.statements {
		last = in.walk(statement)
	}
	if condition {
		in.suggest(last, Bool, Bool)
	}
	return in.uses
}
