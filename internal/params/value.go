package params

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/yamlfile"
)

// Type is a parameter's type, numbered as in rcl_interfaces/ParameterType.
type Type uint8

// The types. No parameter is declared as an IntegerArray, but one may stand for a DoubleArray.
// Only other programs have a BoolArray.
const (
	NotSet       Type = 0
	Bool         Type = 1
	Integer      Type = 2
	Double       Type = 3
	String       Type = 4
	BoolArray    Type = 6
	IntegerArray Type = 7
	DoubleArray  Type = 8
	StringArray  Type = 9
)

// maxListLength bounds a list-valued parameter.
const maxListLength = 10_000

var typeNames = map[Type]string{
	Bool: "true or false", Integer: "a whole number", Double: "a number", String: "text",
	BoolArray: "a list of true and false", IntegerArray: "a list of whole numbers", DoubleArray: "a list of numbers", StringArray: "a list of names",
}

func (t Type) String() string { return typeNames[t] }

// Value holds the one field that its Type names. A list that was not given is empty.
type Value struct {
	Type     Type
	Bool     bool
	Integer  int64
	Double   float64
	String   string
	Bools    []bool
	Integers []int64
	Doubles  []float64
	Strings  []string
}

// Number returns a Value of type Double.
func Number(x float64) Value { return Value{Type: Double, Double: x} }

// Text returns a Value of type String.
func Text(s string) Value { return Value{Type: String, String: s} }

// Truth returns a Value of type Bool.
func Truth(b bool) Value { return Value{Type: Bool, Bool: b} }

// Numbers returns a Value of type DoubleArray.
func Numbers(list ...float64) Value { return Value{Type: DoubleArray, Doubles: list} }

// IsEmpty reports whether the value is empty text or an empty list, which stand for "not given".
func (v Value) IsEmpty() bool {
	return v.Type >= String && v.String == "" && len(v.Integers)+len(v.Doubles)+len(v.Strings) == 0
}

// YAML spells the value on one line, so that ROS 2's own parser gives it the same type.
func (v Value) YAML() string {
	switch v.Type {
	case Bool:
		return strconv.FormatBool(v.Bool)
	case Integer:
		return strconv.FormatInt(v.Integer, 10)
	case Double:
		return formatDouble(v.Double)
	case String:
		return formatString(v.String)
	case IntegerArray:
		return formatList(v.Integers, func(i int64) string { return strconv.FormatInt(i, 10) })
	case DoubleArray:
		return formatList(v.Doubles, formatDouble)
	case StringArray:
		return formatList(v.Strings, formatString)
	}
	return "null"
}

// node returns the value as if a file had given it.
func (v Value) node() *yaml.Node {
	if v.Type == String {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: v.String}
	}
	return parseScalar(v.YAML())
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func formatDouble(x float64) string {
	if x == math.Trunc(x) && !math.IsInf(x, 0) {
		return formatNumber(x) + ".0"
	}
	return formatNumber(x)
}

var plainText = regexp.MustCompile(`^[A-Za-z_/][\w/.-]*$`)

func formatString(text string) string {
	_, isBool := truthWords[strings.ToLower(text)]
	_, notNumber := strconv.ParseFloat(text, 64)
	if plainText.MatchString(text) && !isBool && notNumber != nil && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func formatList[T any](list []T, format func(T) string) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = format(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var truthWords = map[string]bool{
	"true": true, "yes": true, "y": true, "on": true, "1": true,
	"false": false, "no": false, "n": false, "off": false, "0": false,
}

// decodeValue reads a node as the declared type, whatever type YAML would have guessed.
func decodeValue(t Type, n *yaml.Node) (Value, error) {
	v, ok := Value{Type: t}, n.Kind == yaml.ScalarNode && !yamlfile.IsNull(n)
	switch t {
	case Bool:
		v.Bool, ok = truthWords[strings.ToLower(n.Value)]
	case Integer:
		number, isNumber := yamlfile.Number(n)
		v.Integer, ok = int64(number), isNumber && number == math.Trunc(number) && math.Abs(number) < 1<<53
	case Double:
		v.Double, ok = numberOrInfinity(n)
	case String:
		if yamlfile.IsNull(n) {
			return v, nil
		}
		v.String = n.Value
	default:
		return decodeList(t, n)
	}
	if !ok {
		return v, fmt.Errorf("must be %s, not %s", t, yamlfile.Describe(n))
	}
	return v, nil
}

// infinity is spelled as in YAML, and as rcl also takes it.
var infinity = regexp.MustCompile(`^(?i)([-+]?)\.?inf(inity)?$`)

func numberOrInfinity(n *yaml.Node) (float64, bool) {
	switch parts := infinity.FindStringSubmatch(n.Value); {
	case parts == nil:
		return yamlfile.Number(n)
	case parts[1] == "-":
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

func decodeList(t Type, n *yaml.Node) (Value, error) {
	v := Value{Type: t}
	if n.Kind == yaml.ScalarNode && strings.HasPrefix(n.Value, "[") {
		n = parseScalar(n.Value) // launch arguments arrive as text
	}
	items := n.Content
	switch {
	case n.Kind == yaml.ScalarNode && (n.Value == "" || yamlfile.IsNull(n)):
	case n.Kind == yaml.ScalarNode && t == StringArray:
		items = []*yaml.Node{n}
	case n.Kind != yaml.SequenceNode:
		return v, fmt.Errorf("must be %s in square brackets, not %s", t, yamlfile.Describe(n))
	case len(items) > maxListLength:
		return v, fmt.Errorf("has more than the limit of %d entries; shorten the list", maxListLength)
	}
	for _, item := range items {
		item = yamlfile.Resolve(item)
		number, isNumber := numberOrInfinity(item)
		truth, isBool := truthWords[strings.ToLower(item.Value)]
		switch {
		case t == BoolArray && isBool:
			v.Bools = append(v.Bools, truth)
		case t == DoubleArray && isNumber:
			v.Doubles = append(v.Doubles, number)
		case t == StringArray && item.Kind == yaml.ScalarNode:
			v.Strings = append(v.Strings, item.Value)
		default:
			return v, fmt.Errorf("must be %s, but one entry is %s", t, yamlfile.Describe(item))
		}
	}
	return v, nil
}

// parseScalar reads a value that was given as one piece of text: a list or a mapping in brackets, a quotation, or the text itself.
func parseScalar(text string) *yaml.Node {
	text = strings.TrimSpace(text)
	var document yaml.Node
	if text != "" && strings.ContainsAny(text[:1], `[{"'!`) && yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) == 1 {
		return document.Content[0]
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

var errUnsupported = errors.New("unsupported type")

func valueOf(field reflect.Value) (Value, error) {
	switch held := field.Interface().(type) {
	case []float64:
		return Value{Type: DoubleArray, Doubles: held}, nil
	case []string:
		return Value{Type: StringArray, Strings: held}, nil
	}
	switch field.Kind() {
	case reflect.Bool:
		return Value{Type: Bool, Bool: field.Bool()}, nil
	case reflect.Int:
		return Value{Type: Integer, Integer: field.Int()}, nil
	case reflect.Float64:
		return Number(field.Float()), nil
	case reflect.String:
		return Value{Type: String, String: field.String()}, nil
	}
	return Value{}, errUnsupported
}

func (v Value) store(field reflect.Value) {
	switch v.Type {
	case Bool:
		field.SetBool(v.Bool)
	case Integer:
		field.SetInt(v.Integer)
	case Double:
		field.SetFloat(v.Double)
	case String:
		field.SetString(v.String)
	case DoubleArray:
		field.Set(reflect.ValueOf(v.Doubles))
	case StringArray:
		field.Set(reflect.ValueOf(v.Strings))
	}
}
