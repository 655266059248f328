package msgs

import "strings"

// Limits on definitions and messages. Each is far above what robots use.
const (
	MaxDefinitionBytes = 1 << 20 // the text of a type with all that it contains
	MaxNesting         = 32      // messages within messages
	MaxFields          = 1 << 14 // fields of a type, counting those of the messages in it
	MaxListLength      = 1 << 16 // elements that a plan keeps from one message; it skips any number
	MaxStringBytes     = 1 << 16 // a string that a plan keeps; it skips any length
	maxNameLength      = 255     // of a field or a type
	maxFixedValues     = 1 << 24 // values in a type, counting every element of its fixed arrays
)

// Encoding is a wire format, and with it a dialect of the definition language.
type Encoding uint8

// The encodings.
const (
	CDR  Encoding = iota // ROS 2: a four-byte header, then aligned values of either byte order
	ROS1                 // packed little-endian values
)

// String returns the name that MCAP gives the encoding.
func (e Encoding) String() string {
	if e == ROS1 {
		return "ros1"
	}
	return "cdr"
}

// Kind is what a field holds.
type Kind uint8

// The kinds. Time and Duration are also those of ROS 2's builtin_interfaces.
const (
	Bool Kind = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	Time
	Duration
	String
	Message
)

var kindSizes = [...]int{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 8, 0, 0}

func (k Kind) isNumber() bool  { return k <= Float64 }
func (k Kind) isInteger() bool { return k >= Int8 && k <= Uint64 }
func (k Kind) isTime() bool    { return k == Time || k == Duration }

// Values of Field.Length that are not the length of a fixed array.
const (
	Single   = 0
	Sequence = -1
)

// Field is one line of a definition.
type Field struct {
	Name   string
	Kind   Kind
	Length int   // Single, Sequence, or the length of a fixed array
	Type   *Type // for a Message, and for a Time or Duration in CDR

	spelling, brackets string // the element's type and the array suffix as written, on which a ROS 1 sum depends
}

type constant struct{ spelling, name, value string }

// Type is a message definition for one encoding.
type Type struct {
	Name     string // as Canonical gives it
	Encoding Encoding
	Fields   []Field

	constants             []constant
	depth, fields, values int // what the limits count
}

// Canonical returns "package/Name" for any spelling of a type's name, such as "package/msg/Name".
func Canonical(name string) string {
	first, last := strings.IndexByte(name, '/'), strings.LastIndexByte(name, '/')
	if first == last {
		return name
	}
	return name[:first] + name[last:]
}

// WireName returns the name as bags and peers of the type's encoding spell it.
func (t *Type) WireName() string {
	if t.Encoding == ROS1 {
		return t.Name
	}
	if _, _, isHalf := serviceHalf(t.Name); isHalf {
		return strings.Replace(t.Name, "/", "/srv/", 1)
	}
	return strings.Replace(t.Name, "/", "/msg/", 1)
}

// serviceHalf splits a name such as std_srvs/Trigger_Response into its service and its place in the .srv file.
func serviceHalf(name string) (service string, half int, ok bool) {
	for half, suffix := range [...]string{"_Request", "_Response"} {
		if service, ok := strings.CutSuffix(name, suffix); ok {
			return service, half, true
		}
	}
	return name, 0, false
}

// Paths lists the fields that hold values, as a Binder names them. A list ends in "[]", and is not entered.
// They are for people to read, so after the first hundred comes only "…".
func (t *Type) Paths() []string { return t.appendPaths(nil, "") }

func (t *Type) appendPaths(paths []string, prefix string) []string {
	const most = 100
	for _, f := range t.Fields {
		switch {
		case len(paths) >= most:
			return append(paths[:most], "…")
		case f.Length != Single:
			paths = append(paths, prefix+f.Name+"[]")
		case f.Kind == Message:
			paths = f.Type.appendPaths(paths, prefix+f.Name+".")
		default:
			paths = append(paths, prefix+f.Name)
		}
	}
	return paths
}
