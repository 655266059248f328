package params

import "gopkg.in/yaml.v3"

// Key is one name and value in another program's parameter file.
type Key struct {
	Section string // the node's name or pattern; empty in a file with no ros__parameters
	Name    string // dotted
	Origin  Origin

	value *yaml.Node
}

// ReadKeys returns the keys of every section of a parameter file, in order, whatever their names.
func ReadKeys(file string) ([]Key, error) {
	entries, err := readFile(file)
	keys := make([]Key, len(entries))
	for i, e := range entries {
		keys[i] = Key{e.section, e.name, e.origin, e.value}
	}
	return keys, err
}

// As reads the key's value as a type, as leniently as our own parameters are read. Its error names the place.
func (k *Key) As(t Type) (Value, error) {
	value, err := decodeValue(t, k.value)
	if err != nil {
		return value, entry{origin: k.Origin}.errorf("%s %w", k.Name, err)
	}
	return value, nil
}

// Setting is a value for one of our parameters, with the place that errors blame for it.
type Setting struct {
	Change
	Origin Origin
}

// Compose returns the set-up that some settings give. It reads no map.
func Compose(settings []Setting) (*Set, error) {
	s := &Set{Names: Names{Node: DefaultNode, Namespace: "/"}}
	for _, setting := range settings {
		s.entries = append(s.entries, entry{name: setting.Name, value: setting.Value.node(), origin: setting.Origin})
	}
	return s, s.build()
}
