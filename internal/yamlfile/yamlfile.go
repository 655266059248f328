// Package yamlfile parses the YAML that users type into nodes that know their lines, with errors that say what to change.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
)

// maxMerges bounds the mappings that << brings into one, so that repeats end.
const maxMerges = 100

var (
	errorLine   = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	hexadecimal = regexp.MustCompile(`^[-+]?0[xX][[:xdigit:]]+$`)
	jsonComment = regexp.MustCompile(`(?m)^[ \t]*//.*`)
	fenced      = regexp.MustCompile("(?m)^```")
	tabIndented = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
)

// Read returns the root of each document that is not empty. The name is for messages.
func Read(r io.Reader, name string, limit table.Limit) ([]*yaml.Node, error) {
	text, err := table.ReadText(r, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if line := lineOverLimit(text, maxNodes); line > 0 {
		return nil, fmt.Errorf("%s:%d: the file has more than the limit of %d keys and values; %s", name, line, maxNodes, limit.Remedy)
	}
	// Text pasted from a web page is indented with no-break spaces, which YAML would take for part of a key.
	text = strings.ReplaceAll(text, "\u00a0", " ")
	if strings.HasSuffix(strings.ToLower(name), "json") {
		text = jsonComment.ReplaceAllString(text, "")
	}
	var roots []*yaml.Node
	aliases := expansion{anchored: map[*yaml.Node]int{}}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, explain(err, name, text)
		}
		if _, err := aliases.add(&document); err != nil {
			return nil, fmt.Errorf("%s:%w", name, err)
		}
		if root := document.Content[0]; !IsNull(root) {
			roots = append(roots, root)
		}
	}
}

func explain(err error, name, text string) error {
	if at := tabIndented.FindStringIndex(text); at != nil {
		return fmt.Errorf("%s:%d: this line is indented with a tab, which YAML forbids; use spaces", name, 1+strings.Count(text[:at[0]], "\n"))
	}
	if at := fenced.FindStringIndex(text); at != nil {
		return fmt.Errorf("%s:%d: the ``` of Markdown was pasted with the YAML; remove those lines", name, 1+strings.Count(text[:at[0]], "\n"))
	}
	if parts := errorLine.FindStringSubmatch(err.Error()); parts != nil && parts[1] != "" {
		name += ":" + parts[1]
	}
	return fmt.Errorf("%s: not valid YAML, here or just below: %s", name, errorLine.ReplaceAllString(err.Error(), ""))
}

// Resolve follows an alias to its anchor.
func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether a value was left empty.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Pairs yields a mapping's keys and values, with aliases followed. Pairs merged in by << come last, unless they are overridden.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		queue := []*yaml.Node{mapping}
		owner := map[string]int{} // the place in the queue of the mapping that gave each key
		for place := 0; place < len(queue) && place <= maxMerges; place++ {
			current := Resolve(queue[place])
			for i := 0; current.Kind == yaml.MappingNode && i+1 < len(current.Content); i += 2 {
				key, value := Resolve(current.Content[i]), Resolve(current.Content[i+1])
				first, taken := owner[key.Value]
				switch {
				case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
					queue = append(queue, value.Content[:min(len(value.Content), maxMerges)]...)
				case key.Tag == "!!merge":
					queue = append(queue, value)
				case !taken || first == place:
					owner[key.Value] = place
					if !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

// Number reads a scalar as a finite number, quoted or not, decimal or as in 0x10. A leading zero does not make it octal.
func Number(n *yaml.Node) (float64, bool) {
	text := strings.Replace(strings.TrimSpace(n.Value), "−", "-", 1)
	if strings.ContainsAny(text, "xX") && hexadecimal.MatchString(text) {
		text += "p0" // the exponent that ParseFloat asks for
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, n.Kind == yaml.ScalarNode && err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// Describe names a value for a message.
func Describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case IsNull(n):
		return "empty"
	}
	return table.Excerpt(n.Value)
}
