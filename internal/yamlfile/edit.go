package yamlfile

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/lineedit"
)

var (
	quoted  = regexp.MustCompile(`^("(\\.|[^"\\])*"|'(''|[^'])*')`)
	closing = regexp.MustCompile(`^([\s,\x{a0}]|#.*)*[\]}]`)
)

// end returns the offset at which a node of the text ends. It is not known for what is empty, anchored or folded.
func end(text lineedit.Text, n *yaml.Node) (offset int, known bool) {
	offset = text.Offset(n.Line, n.Column)
	switch {
	case n.Anchor != "", n.Kind == yaml.AliasNode:
		return 0, false
	case n.Kind == yaml.ScalarNode:
		if written := quoted.FindString(string(text[offset:])); written != "" {
			return offset + len(written), true
		}
		return offset + len(n.Value), n.Value != "" && strings.HasPrefix(string(text[offset:]), n.Value)
	case len(n.Content) == 0:
		offset, known = offset+1, true
	default:
		offset, known = end(text, n.Content[len(n.Content)-1])
	}
	if !known || n.Style&yaml.FlowStyle == 0 {
		return offset, known
	}
	bracket := closing.FindString(string(text[offset:]))
	return offset + len(bracket), bracket != ""
}

// Replace returns the edit that writes a scalar anew.
func Replace(text lineedit.Text, scalar *yaml.Node, with string) (edit lineedit.Edit, possible bool) {
	to, known := end(text, scalar)
	return lineedit.Edit{From: text.Offset(scalar.Line, scalar.Column), To: to, Text: with}, known
}

// Set returns the edit that gives a key another value, of any shape.
func Set(text lineedit.Text, key, value *yaml.Node, to string) (edit lineedit.Edit, possible bool) {
	from, keyKnown := end(text, key)
	upTo, valueKnown := end(text, value)
	return lineedit.Edit{From: from, To: upTo, Text: ": " + to}, keyKnown && valueKnown
}

// Append returns the edit that adds an item to a list, or a "key: value" to a mapping. Neither may be empty.
func Append(text lineedit.Text, to *yaml.Node, item string) (edit lineedit.Edit, possible bool) {
	if len(to.Content) == 0 || to.Anchor != "" {
		return edit, false
	}
	at, known := end(text, to.Content[len(to.Content)-1])
	if to.Style&yaml.FlowStyle != 0 {
		return lineedit.Edit{From: at, To: at, Text: ", " + item}, known
	}
	if to.Kind == yaml.SequenceNode {
		item = "- " + item
	}
	return lineedit.Edit{From: at, Text: strings.Repeat(" ", to.Column-1) + item, NewLine: true}, known
}
