package params

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// File describes a parameter file to write.
type File struct {
	Header string            // the comment at the top
	Folder string            // where the file will be; relative paths are rewritten to start there
	All    bool              // write the defaults too, not only what was given
	Notes  map[string]string // a comment after the value, by the parameter's name
}

// Write writes a ROS 2 parameter file, with each parameter's help above it. It loads as the same set-up.
func (s *Set) Write(w io.Writer, file File) error {
	out := bufio.NewWriter(w)
	for line := range strings.Lines(file.Header) {
		fmt.Fprintln(out, comment(line))
	}
	fmt.Fprintf(out, "%s:\n  %s:\n", s.section(), sectionKey)
	var open []string // the keys that the last parameter stands under
	first := true
	for _, p := range s.parameters {
		if !file.All && !p.Origin.Given() {
			continue
		}
		keys := strings.Split(p.Name, ".")
		parents, key := keys[:len(keys)-1], keys[len(keys)-1]
		if !first && !s.isSigma(p) {
			fmt.Fprintln(out)
		}
		for depth, parent := range parents {
			if depth >= len(open) || !slices.Equal(open[:depth+1], parents[:depth+1]) {
				fmt.Fprintf(out, "%s%s:\n", indent(depth), formatString(parent))
			}
		}
		open, first = parents, false
		margin := indent(len(parents))
		if !s.isSigma(p) {
			fmt.Fprintln(out, margin+comment(p.Help+p.brief()))
		}
		if p.IsPath {
			p.Value.String = relativeTo(file.Folder, p.Value.String)
		}
		line := key + ": " + p.Value.YAML()
		if p.Value.IsEmpty() && p.Default.IsEmpty() {
			line = comment(line) // rcl refuses an empty list
		} else if note := file.Notes[p.Name]; note != "" {
			line += "  " + comment(note)
		}
		fmt.Fprintln(out, margin+line)
	}
	return out.Flush()
}

// section returns the name under which the user's files address this node.
func (s *Set) section() string {
	for _, e := range slices.Backward(s.entries) {
		if e.section != "" && e.origin.Line > 0 && (!e.isShared() || s.Names.Namespace == "/") {
			return cmp.Or(plainSection.FindString(e.section), formatString(e.section))
		}
	}
	if s.Names.Namespace == "/" {
		return s.Names.Node
	}
	return s.Names.Full()
}

var plainSection = regexp.MustCompile(`^/[\w/*]+$`)

// isSigma reports whether a parameter is the second half of a prior.
func (s *Set) isSigma(p Parameter) bool {
	name, found := strings.CutSuffix(p.Name, SigmaSuffix)
	_, isPrior := s.index[name]
	return found && isPrior
}

// brief gives the unit and the limits, to follow the help.
func (p *Parameter) brief() string {
	facts := []string{p.Unit, p.Allowed()}
	if p.Live {
		facts = append(facts, "live")
	}
	if facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }); len(facts) > 0 {
		return " (" + strings.Join(facts, "; ") + ")"
	}
	return ""
}

func indent(depth int) string { return strings.Repeat("  ", depth+2) }

// comment keeps any text inside one comment line.
func comment(text string) string {
	return strings.TrimSpace("# " + strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text))
}

// relativeTo rewrites a path, which starts from the working folder unless it is absolute, to start from another.
func relativeTo(folder, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	resolve := func(folder string) (string, error) {
		working, err := os.Getwd()
		if !filepath.IsAbs(folder) {
			folder = working + string(filepath.Separator) + folder
		}
		resolved, linkErr := filepath.EvalSymlinks(folder)
		return resolved, cmp.Or(err, linkErr)
	}
	parent, name := filepath.Split(path)
	from, fromErr := resolve(folder)
	to, toErr := resolve(parent)
	relative, err := filepath.Rel(from, to)
	if cmp.Or(fromErr, toErr, err) != nil {
		return path
	}
	return filepath.Join(relative, name)
}
