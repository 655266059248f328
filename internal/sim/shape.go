package sim

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/yamlfile"
)

// shapeCheck holds YAML to the type that it is about to fill, so that errors speak of keys and lines and not of Go.
// It remembers what it has checked, since aliases may repeat a node without end.
type shapeCheck struct {
	done map[shape]bool
	keys map[reflect.Type]map[string]reflect.Type // of each struct
}

func newShapeCheck() *shapeCheck {
	return &shapeCheck{map[shape]bool{}, map[reflect.Type]map[string]reflect.Type{}}
}

type shape struct {
	node *yaml.Node
	as   reflect.Type
}

// check also respells numbers, and turns a key with no value, such as "imu:", into one with all the defaults.
func (c *shapeCheck) check(node *yaml.Node, t reflect.Type, key string) error {
	if node = yamlfile.Resolve(node); t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if c.done[shape{node, t}] {
		return nil
	} else if len(node.Content) > 0 {
		c.done[shape{node, t}] = true
	}
	mustBe := func(what string) error {
		return fmt.Errorf("%d: %s must be %s, but it is %s", node.Line, key, what, yamlfile.Describe(node))
	}
	switch t.Kind() {
	case reflect.Struct:
		if yamlfile.IsNull(node) {
			node.Kind, node.Tag = yaml.MappingNode, "!!map"
		}
		if c.keys[t] == nil {
			c.keys[t] = keysOf(t)
		}
		fields := c.keys[t]
		keys := func() string { return strings.Join(slices.Sorted(maps.Keys(fields)), ", ") }
		if node.Kind != yaml.MappingNode {
			return mustBe("a mapping with some of the keys " + keys())
		}
		for name, value := range yamlfile.Pairs(node) {
			if fields[name.Value] == nil {
				return fmt.Errorf("%d: %s has no key %.40q; its keys are %s", name.Line, key, name.Value, keys())
			}
			if err := c.check(value, fields[name.Value], name.Value); err != nil {
				return err
			}
		}
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode && !yamlfile.IsNull(node) {
			return mustBe("a list")
		}
		if t.Elem() == reflect.TypeFor[Detector]() && len(node.Content) > maxDetectors { // before they are made, at some 600 bytes each
			return fmt.Errorf("%d: %s: %d are more than the limit of %d", node.Line, key, len(node.Content), maxDetectors)
		}
		for _, item := range node.Content {
			if err := c.check(item, t.Elem(), "each of "+key); err != nil {
				return err
			}
		}
	case reflect.Float64, reflect.Int, reflect.Uint64:
		number, ok := yamlfile.Number(node)
		if !ok {
			return mustBe("a number")
		}
		if t.Kind() != reflect.Float64 && (number != math.Trunc(number) || number < 0 || number > 1<<53) {
			return mustBe("a whole number from 0 to 2^53")
		}
		node.Value, node.Tag, node.Style = strconv.FormatFloat(number, 'f', -1, 64), "", 0
	}
	return nil
}

func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if !field.Anonymous {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			keys[name] = field.Type
		}
	}
	return keys
}
