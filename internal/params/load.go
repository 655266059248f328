package params

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"landmark_ekf/internal/mapfile"
)

// Load reads the parameters and the landmark map.
func Load(args Arguments) (*Set, error) {
	s, err := loadParameters(args)
	if err != nil {
		return nil, err
	}
	if mapPath, _ := s.Get(LandmarkMap); mapPath.Value.String != "" {
		s.Files = append(s.Files, mapPath.Value.String)
		if err := s.loadMap(mapPath.Value.String); err != nil {
			if strings.Contains(err.Error(), "\n") { // it ends with a line to paste
				return nil, err
			}
			return nil, fmt.Errorf("%w (%s is set by %s)", err, LandmarkMap, mapPath.Origin)
		}
		s.Warnings = append(s.Warnings, s.Setup.MapWarnings...)
	}
	return s, nil
}

// loadMap places latitudes and longitudes about the first datum, be its receiver in use or not.
func (s *Set) loadMap(path string) (err error) {
	var earth mapfile.Projection
	for _, sensor := range slices.Concat(s.Setup.Sensors, s.disabled) {
		if earth == nil {
			earth = sensor.Adapter.Projection()
		}
	}
	s.Setup.Estimator.Map, s.Setup.MapWarnings, err = mapfile.Load(path, earth)
	return err
}

func loadParameters(args Arguments) (*Set, error) {
	names, err := args.Names()
	if err != nil {
		return nil, err
	}
	sources, err := readSources(args)
	if err != nil {
		return nil, err
	}
	s := &Set{Names: names, offline: args.Offline}
	if args.Offline {
		s.adoptNamespace(sources)
	}
	var strays []error
	for _, source := range sources {
		ours, others, stray := s.Names.pick(source)
		s.entries = append(s.entries, ours...)
		s.warnOfRepeats(others)
		if stray != nil {
			strays, s.Warnings = append(strays, stray), append(s.Warnings, stray.Error())
		}
	}
	// A launch file may hand every node a file that is meant for others. But a node that was left with nothing,
	// while a file describes one like it, would run without its map.
	if len(strays) > 0 && (args.Offline || !slices.ContainsFunc(s.entries, isOurs) && slices.ContainsFunc(slices.Concat(sources...), isOurs)) {
		return nil, errors.Join(strays...)
	}
	if err := s.build(); err != nil {
		return nil, err
	}
	s.warnOfOverriddenFlags()
	for i, source := range args.Sources {
		if source.File == "" {
			continue
		}
		s.Files = append(s.Files, source.File)
		if len(sources[1+i]) == 0 {
			s.Warnings = append(s.Warnings, source.File+": NO PARAMETERS LOADED: the file sets none")
		}
	}
	return s, nil
}

// isOurs reports whether an entry is one that no other kind of node is likely to have.
func isOurs(e entry) bool { return e.name == LandmarkMap || strings.HasPrefix(e.name, sensorsPrefix) }

// readSources returns the entries of the private tree, then those of each source, then those set in the tree since the start.
func readSources(args Arguments) ([][]entry, error) {
	private, err := readTree(args.Private)
	sources := [][]entry{private}
	for _, source := range args.Sources {
		if err != nil {
			break
		}
		var entries []entry
		if source.File != "" {
			entries, err = readFile(source.File)
		} else {
			entries, err = readAssignment(source.Assignment, args.Launched)
		}
		sources = append(sources, entries)
	}
	if err != nil || args.PrivateAtStart == nil {
		return sources, err
	}
	atStart, err := readTree(args.PrivateAtStart)
	setSince := slices.DeleteFunc(slices.Clone(private), func(e entry) bool {
		return slices.ContainsFunc(atStart, func(old entry) bool { return old.name == e.name && sameValue(old.value, e.value) })
	})
	return append(sources, setSince), err
}

// sectionsOf lists a source's sections in order, each once.
func sectionsOf(entries []entry) []string {
	var sections []string
	seen := map[string]bool{"": true}
	for _, e := range entries {
		if !seen[e.section] {
			seen[e.section], sections = true, append(sections, e.section)
		}
	}
	return sections
}

// adoptNamespace lets an offline command take a robot's own file: if no namespace was given, and the files
// know this node in just one, its topics are looked for there.
func (s *Set) adoptNamespace(sources [][]entry) {
	var namespaces []string
	for _, section := range sectionsOf(slices.Concat(sources...)) {
		namespace, node := path.Split(path.Join("/", section))
		if namespace = path.Clean(namespace); node == s.Names.Node && validNamespace.MatchString(namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	_, given := s.Names.remapped(func(from string) bool { return from == "__ns" })
	if namespaces = slices.Compact(namespaces); !given && len(namespaces) == 1 {
		s.Names.Namespace = namespaces[0]
	}
}

// pick parts the entries of one source into those for this node and the others, and says so if it has sections but none fits.
// A section with the node's bare name fits in any namespace, unless another names the node in full.
func (n Names) pick(entries []entry) (ours, others []entry, stray error) {
	sections := sectionsOf(entries)
	fits := map[string]bool{"": true}
	for _, section := range sections {
		fits[section] = n.matches(section)
	}
	if !slices.ContainsFunc(sections, func(section string) bool { return path.Join("/", section) == n.Full() }) {
		fits[n.Node] = true
	}
	for _, e := range entries {
		if fits[e.section] {
			ours = append(ours, e)
		} else {
			others = append(others, e)
		}
	}
	if len(sections) == 0 || slices.ContainsFunc(ours, func(e entry) bool { return e.section != "" }) {
		return ours, others, nil
	}
	if slices.ContainsFunc(others, isRobotLocalization) {
		return ours, others, fmt.Errorf("%s: NO PARAMETERS LOADED: %s", entries[0].origin.Source, importAdvice(entries[0]))
	}
	const listed = 8
	return ours, others, fmt.Errorf("%s: NO PARAMETERS LOADED: this node is %s, but they are for %s; write %s: or /**: above %s:, or rename the node with -r __node:=NAME and -r __ns:=/NAMESPACE",
		entries[0].origin.Source, n.Full(), strings.Join(sections[:min(len(sections), listed)], ", "), n.Node, sectionKey)
}

// warnOfRepeats tells of names that another node's section sets twice. That node takes the last, so it stops nothing.
func (s *Set) warnOfRepeats(others []entry) {
	for _, e := range others {
		if e.repeats > 0 && len(s.Warnings) < maxIgnored {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%v (it is for %s, not for this node)", e.repetition(), e.section))
		}
	}
}

// warnOfOverriddenFlags tells of a -p that stands before a file that sets the same name, since few expect the file to win.
func (s *Set) warnOfOverriddenFlags() {
	for _, e := range s.entries {
		if p, _ := s.Get(e.name); strings.HasPrefix(e.origin.Source, "-p ") && p.Origin.Line > 0 {
			if given, _ := decodeValue(p.Value.Type, e.value); given.YAML() != p.Value.YAML() {
				s.Warnings = append(s.Warnings, fmt.Sprintf("%s is overridden by %s, which comes later on the command line", e.origin, p.Origin))
			}
		}
	}
}
