package msgs

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var primitives = map[string]Kind{
	"bool": Bool, "byte": Uint8, "char": Uint8, "int8": Int8, "uint8": Uint8, "int16": Int16, "uint16": Uint16,
	"int32": Int32, "uint32": Uint32, "int64": Int64, "uint64": Uint64, "float32": Float32, "float64": Float64, "string": String,
}

var timeKinds = map[string]Kind{
	"time": Time, "duration": Duration, "builtin_interfaces/Time": Time, "builtin_interfaces/Duration": Duration,
}

var (
	typeName = regexp.MustCompile(`^\w+/\w+$`)
	// A line is: type, bound of a string, brackets, name, then a constant's value or else a default, which is ignored.
	declaration = regexp.MustCompile(`^([\w/]+)(<=\d+)?(\[(?:<=)?\d*\])?\s+([A-Za-z]\w*)(?:\s*=\s*(.*)|[\s#].*)?$`)
)

// A source gives the text of one definition, and where it stands for error messages.
type source func(name string) (text, origin string, err error)

// parser builds a type and the types in it, each once.
type parser struct {
	encoding Encoding
	find     source
	types    map[string]*Type // nil while a type is being built
	depth    int
	bytes    int
}

func parse(name string, encoding Encoding, find source) (*Type, error) {
	p := parser{encoding: encoding, find: find, types: map[string]*Type{}}
	return p.load(Canonical(name))
}

func (p *parser) load(name string) (*Type, error) {
	if t, seen := p.types[name]; seen {
		if t == nil {
			return nil, fmt.Errorf("%s contains itself", name)
		}
		return t, nil
	}
	if !typeName.MatchString(name) {
		return nil, fmt.Errorf("%.100q is not the name of a message type: write it as package/msg/Name", name)
	}
	if p.depth++; p.depth > MaxNesting {
		return nil, errTooDeep
	}
	defer func() { p.depth-- }()
	text, origin, err := p.find(name)
	if err != nil {
		return nil, err
	}
	if p.bytes += len(text); p.bytes > MaxDefinitionBytes {
		return nil, errTooLong
	}
	p.types[name] = nil
	t, number := &Type{Name: name, Encoding: p.encoding}, 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		if err := p.addLine(t, strings.TrimSpace(line)); err != nil {
			if errors.As(err, new(lineError)) {
				return nil, err
			}
			return nil, lineError{origin, number, err}
		}
	}
	p.types[name] = t
	return t, nil
}

var (
	errTooDeep = fmt.Errorf("messages are nested more than %d deep", MaxNesting)
	errTooLong = fmt.Errorf("the definition is longer than %d bytes", MaxDefinitionBytes)
)

// lineError places a fault at the innermost line that shows it.
type lineError struct {
	origin string
	line   int
	err    error
}

func (e lineError) Error() string { return fmt.Sprintf("%s, line %d: %v", e.origin, e.line, e.err) }
func (e lineError) Unwrap() error { return e.err }

func (p *parser) addLine(t *Type, line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	at := declaration.FindStringSubmatch(line)
	if at == nil {
		return fmt.Errorf("%.100q is not a field: write a type and a name, such as \"float64 range\"", line)
	}
	spelling, bound, brackets, name, value := at[1], at[2], at[3], at[4], at[5]
	if max(len(spelling), len(name)) > maxNameLength {
		return fmt.Errorf("a name is longer than %d bytes", maxNameLength)
	}
	if value != "" {
		if spelling != "string" { // a string constant runs to the end of its line
			value, _, _ = strings.Cut(value, "#")
		}
		t.constants = append(t.constants, constant{spelling, name, strings.TrimSpace(value)})
		return nil
	}
	f := Field{Name: name, spelling: spelling + bound, brackets: brackets}
	if brackets == "[]" || strings.HasPrefix(brackets, "[<=") {
		f.Length = Sequence
	} else if brackets != "" {
		length, err := strconv.Atoi(strings.Trim(brackets, "[]"))
		if err != nil || length < 1 || length > maxFixedValues {
			return fmt.Errorf("the length of %s must be from 1 to %d", name, maxFixedValues)
		}
		f.Length = length
	}
	if err := p.setKind(&f, spelling, t.Name); err != nil {
		return err
	}
	return t.add(f)
}

func (p *parser) setKind(f *Field, spelling, owner string) (err error) {
	if kind, ok := primitives[spelling]; ok {
		f.Kind = kind
		if spelling == "byte" && p.encoding == ROS1 {
			f.Kind = Int8
		}
		return nil
	}
	name := Canonical(spelling)
	f.Kind = Message
	if kind, ok := timeKinds[name]; ok {
		f.Kind, f.spelling, name = kind, "time", "builtin_interfaces/Time"
		if kind == Duration {
			f.spelling, name = "duration", "builtin_interfaces/Duration"
		}
		if p.encoding == ROS1 {
			return nil
		}
	}
	switch {
	case name == "wstring":
		return errors.New("wstring is not supported, since middlewares encode it differently")
	case name == "Header":
		name = "std_msgs/Header"
	case !strings.Contains(name, "/"):
		name = owner[:strings.IndexByte(owner, '/')+1] + name
	}
	f.Type, err = p.load(name)
	return err
}

// add appends a field within the limits, which keep a short text from describing an enormous layout.
func (t *Type) add(f Field) error {
	fields, values := 1, 1
	if f.Kind == Message {
		fields, values, t.depth = 1+f.Type.fields, max(1, f.Type.values), max(t.depth, 1+f.Type.depth)
	}
	t.Fields = append(t.Fields, f)
	t.fields += fields
	t.values += values * max(1, f.Length)
	switch {
	case t.depth >= MaxNesting:
		return errTooDeep
	case t.fields > MaxFields:
		return fmt.Errorf("the type has more than %d fields", MaxFields)
	case t.values > maxFixedValues:
		return fmt.Errorf("the type's fixed arrays hold more than %d values", maxFixedValues)
	}
	return nil
}
