package yamlfile

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	// maxNodes bounds a file's keys and values. The parser spends about 190 bytes on each, and cannot be stopped part-way.
	maxNodes = 4_500_000
	// maxExpandedBytes bounds what a file's aliases stand for, and so the time that its reader may take.
	maxExpandedBytes = 64 << 20
)

// lineOverLimit returns the line on which text passes a number of nodes, or 0.
// It counts the punctuation that makes nodes, even within quotations and comments, so it errs on the high side.
func lineOverLimit(text string, limit int) int {
	open := []byte{0} // the brackets that are not yet closed
	nodes := 0
	pairCounted := false // by the brace or comma before its colon
	for i := range len(text) {
		c := text[i]
		if c == '[' || c == '{' {
			open = append(open, c)
		}
		switch inBraces := open[len(open)-1] == '{'; c {
		case '[', '{', ',':
			if nodes++; inBraces {
				nodes++ // a key has a value, even without a colon
			}
			pairCounted = inBraces
		case ']', '}':
			open, pairCounted = open[:max(1, len(open)-1)], false
		case ':', '?':
			if !pairCounted {
				nodes += 2
			}
			pairCounted = false
		case '-':
			if i+1 == len(text) || text[i+1] <= ' ' {
				nodes++
			}
		case '#':
			if i == 0 || text[i-1] != '#' {
				nodes += 2 // the parser keeps comments too
			}
		}
		if nodes > limit {
			return 1 + strings.Count(text[:i], "\n")
		}
	}
	return 0
}

// expansion adds up the text that aliases stand for, without expanding them.
type expansion struct {
	anchored map[*yaml.Node]int // bytes, with the aliases within expanded
	total    int
}

// add returns a node's size in bytes, roughly. Its error starts with a line number.
func (e *expansion) add(n *yaml.Node) (size int, err error) {
	if n.Kind == yaml.AliasNode {
		if _, closed := e.anchored[n.Alias]; !closed {
			return 0, fmt.Errorf("%d: an alias stands within its own anchor, so it has no end; write out its values", n.Line)
		}
		if e.total += e.anchored[n.Alias]; e.total > maxExpandedBytes {
			return 0, fmt.Errorf("%d: the aliases are beyond the limits: they stand for over %d MB; write out the values that are needed", n.Line, maxExpandedBytes>>20)
		}
		return e.anchored[n.Alias], nil
	}
	size = len(n.Value) + len(", ")
	for _, child := range n.Content {
		below, err := e.add(child)
		if err != nil {
			return 0, err
		}
		size += below
	}
	if n.Anchor != "" {
		e.anchored[n] = size
	}
	return size, nil
}
