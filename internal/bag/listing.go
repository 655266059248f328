package bag

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// listing is the files of one recording.
type listing struct {
	files    []string
	metadata metadata // zero if there is none
	warnings []string
}

var (
	// storageName takes a file's name apart into recording, split number and extension. ROS 1 dates each split.
	storageName = regexp.MustCompile(`^(.*?)(?:(?:_?\d{4}(?:-\d\d){5})?_(\d+))?\.(mcap|db3|bag)(?:\.active|\.zstd|\.zst|\.lz4)?$`)
	// From Lyrical on, rosbag2 puts the split number first, and dates each split: 0_run_2026_05_01-10_00_00.mcap.
	numberFirst = regexp.MustCompile(`^(\d+)_(.*?)_?\d{4}(?:[-_]\d\d){5}\.`)
)

// splitName is what a storage file's name says. The number is empty where it has none.
type splitName struct{ recording, number, extension string }

// splitNameOf needs a name that matches storageName.
func splitNameOf(name string) splitName {
	parts := storageName.FindStringSubmatch(name)
	if dated := numberFirst.FindStringSubmatch(name); dated != nil {
		return splitName{dated[2], dated[1], parts[3]}
	}
	return splitName{parts[1], parts[2], parts[3]}
}

func list(path string) (listing, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return listing{}, fmt.Errorf("there is no bag at %s: %w", path, errors.Unwrap(err))
	case err != nil:
		return listing{}, err
	case info.IsDir():
		return listFolder(path)
	case filepath.Base(path) == metadataName:
		return listFolder(filepath.Dir(path))
	}
	return listing{files: []string{path}}, nil
}

func listFolder(folder string) (listing, error) {
	present, err := storageFiles(folder)
	if err != nil {
		return listing{}, err
	}
	var l listing
	if l.metadata, err = readMetadata(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.warn("%s is ignored: %v", filepath.Join(folder, metadataName), err)
	}
	names := l.listed(folder, present)
	if len(names) == 0 {
		if len(present) == 0 {
			return listing{}, noBagIn(folder)
		}
		if !oneRecording(present) {
			return listing{}, fmt.Errorf("%s holds several recordings (%s); name the one to read", folder, strings.Join(present[:min(len(present), 8)], ", "))
		}
		names = present
	}
	for _, name := range names {
		l.files = append(l.files, filepath.Join(folder, name))
	}
	return l, nil
}

func (l *listing) warn(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

// listed returns the files that the metadata names, in whichever state of compression they are now.
// It returns none if they have all been renamed.
func (l *listing) listed(folder string, present []string) (names []string) {
	unused := map[string]string{}
	for _, name := range present {
		unused[plainName(name)] = name
	}
	var missing []string
	for _, path := range l.metadata.RelativeFilePaths {
		key := plainName(filepath.Base(path)) // before version 4 the paths include the folder
		if name, found := unused[key]; !found {
			missing = append(missing, filepath.Base(path))
		} else if name != "" {
			names, unused[key] = append(names, name), ""
		}
	}
	if len(names) == 0 {
		return nil
	}
	if len(missing) > 0 {
		l.warn("%s lacks %s, which %s lists", folder, strings.Join(missing, ", "), metadataName)
	}
	for _, name := range present {
		if unused[plainName(name)] != "" && oneRecording([]string{names[0], name}) {
			l.warn("%s is left out, because %s does not list it", filepath.Join(folder, name), metadataName)
		}
	}
	return names
}

// plainName drops the extension that file compression adds.
func plainName(name string) string {
	if extension := filepath.Ext(name); slices.Contains([]string{".zstd", ".zst", ".lz4"}, extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// storageFiles returns the names of a folder's bag files in the order of their split numbers. Where a file
// is there both plain and compressed, as after a kill or `ros2 bag play`, it is the plain one.
func storageFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	seen := map[string]bool{}
	for _, entry := range entries { // sorted, so a plain name comes first
		name := entry.Name()
		if !entry.IsDir() && storageName.MatchString(name) && !strings.HasPrefix(name, "._") && !seen[plainName(name)] { // macOS adds ._ files
			names, seen[plainName(name)] = append(names, name), true
		}
	}
	split := func(name string) int {
		number, _ := strconv.Atoi(splitNameOf(name).number)
		return number
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(split(a), split(b)) })
	return names, err
}

// oneRecording reports whether files differ only in their split numbers.
func oneRecording(names []string) bool {
	first := splitNameOf(names[0])
	splits := map[string]bool{}
	for _, name := range names {
		split := splitNameOf(name)
		if split.recording != first.recording || split.extension != first.extension || splits[split.number] || (split.number == "" && len(names) > 1) {
			return false
		}
		splits[split.number] = true
	}
	return true
}

func noBagIn(folder string) error {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		inner := filepath.Join(folder, entry.Name())
		if names, _ := storageFiles(inner); len(names) > 0 {
			return fmt.Errorf("%s is not a bag, but %s is: name that", folder, inner)
		}
	}
	return fmt.Errorf("%s is not a bag: it holds no .mcap, .db3 or .bag file", folder)
}
