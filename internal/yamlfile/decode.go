package yamlfile

import (
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
)

// Limits on what fills a struct. yaml.v3 compares each key of a mapping with every other, and words an error for each pair that is alike.
const (
	maxDecodedNodes = 1_000_000 // with aliases expanded
	maxDecodedKeys  = 1000      // in one mapping
	maxDecodedDepth = 100
)

// Decode fills a struct from a root that Read has returned. The name is for messages.
func Decode[T any](root *yaml.Node, name string, into *T) error {
	left := maxDecodedNodes
	if err := checkDecodable(root, 0, &left); err != nil {
		return fmt.Errorf("%s:%w", name, err)
	}
	err := root.Decode(into)
	if mismatches, is := errors.AsType[*yaml.TypeError](err); is {
		return fmt.Errorf("%s: %s", name, mismatches.Errors[0])
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// checkDecodable takes a tree's nodes from those that are left. Its error starts with a line number.
func checkDecodable(n *yaml.Node, depth int, left *int) error {
	n = Resolve(n)
	switch *left--; {
	case *left < 0:
		return fmt.Errorf("%d: more than the limit of %d keys and values; shorten the longest lists", n.Line, maxDecodedNodes)
	case depth > maxDecodedDepth:
		return fmt.Errorf("%d: nested deeper than the limit of %d; check the brackets and the indentation", n.Line, maxDecodedDepth)
	case n.Kind == yaml.MappingNode && len(n.Content) > 2*maxDecodedKeys:
		return fmt.Errorf("%d: a mapping has more than the limit of %d keys; start each entry of a list with a dash", n.Line, maxDecodedKeys)
	}
	lines := map[string]int{}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			if first, taken := lines[child.Value]; taken {
				return fmt.Errorf("%d: the key %s is also on line %d; remove one of the two", child.Line, table.Excerpt(child.Value), first)
			}
			lines[child.Value] = child.Line
		}
		if err := checkDecodable(child, depth+1, left); err != nil {
			return err
		}
	}
	return nil
}
