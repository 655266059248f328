package msgs

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed */msg/*.msg */srv/*.srv */ros1/*.msg
var builtinFiles embed.FS

// ErrUnknownType is wrapped by the error for a type whose definition is nowhere to be found.
var ErrUnknownType = errors.New("no definition")

// Builtin returns one of the types that this package states. A service has two: Name_Request and Name_Response.
func Builtin(name string, encoding Encoding) (*Type, error) {
	return parse(name, encoding, builtin(encoding))
}

// MustBuiltin is Builtin for a name that is a constant of the program.
func MustBuiltin(name string, encoding Encoding) *Type {
	t, err := Builtin(name, encoding)
	if err != nil {
		panic(err)
	}
	return t
}

// Installed returns a type as the sourced ROS defines it, or else as this package does.
func Installed(name string, encoding Encoding) (*Type, error) {
	return parse(name, encoding, firstOf(installed(encoding), builtin(encoding)))
}

// Parse reads a definition as bags and ROS 1 connections carry it: the type's own lines, then each type in it under
// a rule and "MSG: name", or all of them in IDL. Standard types that it leaves out are taken from this package.
func Parse(name, text string, encoding Encoding) (*Type, error) {
	carried, err := sections(Canonical(name), text, "the definition")
	if err != nil {
		return nil, err
	}
	return parse(name, encoding, firstOf(carried, builtin(encoding)))
}

// Resolve returns a recorded type: from its text, or where the bag has none, from the sourced ROS or this package.
func Resolve(name, text string, encoding Encoding) (*Type, error) {
	if strings.TrimSpace(text) != "" {
		return Parse(name, text, encoding)
	}
	return Installed(name, encoding)
}

// ParseFile reads a .msg file as the named type. The types in it may follow in the same file as in a bag, lie beside it
// or in a neighbouring package, be installed, or be standard. With no name, the type is named after the path.
func ParseFile(path, name string, encoding Encoding) (*Type, error) {
	text, err := readText(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if name == "" {
		name = nameOfFile(path)
	}
	name = Canonical(name)
	carried, err := sections(name, text, path)
	if err != nil {
		return nil, err
	}
	dir, ownPackage := filepath.Dir(path), strings.Split(name, "/")[0]
	beside := func(name string) (string, string, error) {
		file := name[strings.IndexByte(name, '/')+1:] + ".msg"
		text, err := readText(os.DirFS(dir), file)
		return text, filepath.Join(dir, file), unknownIfAbsent(name, err)
	}
	inWorkspace := func(name string) (string, string, error) {
		if strings.HasPrefix(name, ownPackage+"/") {
			return beside(name)
		}
		return folder(filepath.Join(dir, "..", ".."))(name)
	}
	// Last comes a file of another package that was copied beside this one.
	return parse(name, encoding, firstOf(carried, inWorkspace, installed(encoding), builtin(encoding), beside))
}

// nameOfFile returns package/Name for a path that ends in package/msg/Name.msg, and a placeholder for any other.
func nameOfFile(path string) string {
	dir, base := filepath.Dir(path), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if name := filepath.Base(filepath.Dir(dir)) + "/" + base; filepath.Base(dir) == "msg" && typeName.MatchString(name) {
		return name
	}
	return "local/Message"
}

var sectionStart = regexp.MustCompile(`(?m)^={3,}[ \t\r]*\n(MSG|IDL): *(\S+)[ \t\r]*$\n?`)

// sections splits a concatenated definition.
func sections(root, text, origin string) (source, error) {
	if len(text) > MaxDefinitionBytes {
		return nil, fmt.Errorf("%s: %w", root, errTooLong)
	}
	texts := map[string]string{}
	if isIDL(text) {
		if err := translateIDL(sectionStart.ReplaceAllString(text, ""), texts); err != nil {
			return nil, fmt.Errorf("%s of %s: %w", origin, root, err)
		}
	} else {
		name, from := root, 0
		for _, at := range append(sectionStart.FindAllStringSubmatchIndex(text, -1), []int{len(text), 0, 0, 0, 0, 0}) {
			if _, taken := texts[name]; !taken {
				texts[name] = text[from:at[0]]
			}
			name, from = Canonical(text[at[4]:at[5]]), at[1]
		}
	}
	return func(name string) (string, string, error) {
		if text, ok := texts[name]; ok {
			return text, origin + " of " + name, nil
		}
		return "", "", unknownIfAbsent(name, fs.ErrNotExist)
	}, nil
}

func firstOf(sources ...source) source {
	return func(name string) (text, origin string, err error) {
		err = unknownIfAbsent(name, fs.ErrNotExist)
		for _, find := range sources {
			if text, origin, err = find(name); !errors.Is(err, ErrUnknownType) {
				break
			}
		}
		return text, origin, err
	}
}

func builtin(encoding Encoding) source {
	return func(name string) (string, string, error) {
		if encoding == ROS1 {
			if text, err := readText(builtinFiles, strings.Replace(name, "/", "/ros1/", 1)+".msg"); err == nil {
				return text, name, nil
			}
		}
		return inPackages(builtinFiles, "", name)
	}
}

// installed searches where the setup script of the encoding's ROS points.
func installed(encoding Encoding) source {
	variable, under := "AMENT_PREFIX_PATH", "share"
	if encoding == ROS1 {
		variable, under = "ROS_PACKAGE_PATH", ""
	}
	var folders []source
	for _, prefix := range filepath.SplitList(os.Getenv(variable)) {
		if prefix != "" {
			folders = append(folders, folder(filepath.Join(prefix, under)))
		}
	}
	return firstOf(folders...)
}

// folder searches a directory of packages.
func folder(dir string) source {
	return func(name string) (string, string, error) { return inPackages(os.DirFS(dir), dir, name) }
}

var serviceRule = regexp.MustCompile(`(?m)^---[ \t\r]*$`)

func inPackages(files fs.FS, dir, name string) (text, origin string, err error) {
	service, half, isHalf := serviceHalf(name)
	path := strings.Replace(name, "/", "/msg/", 1) + ".msg"
	if isHalf {
		path = strings.Replace(service, "/", "/srv/", 1) + ".srv"
	}
	text, err = readText(files, path)
	if halves := serviceRule.Split(text, 2); isHalf && len(halves) == 2 {
		text = halves[half]
	}
	return text, filepath.Join(dir, path), unknownIfAbsent(name, err)
}

// readText reads just past the limit, so that the parser refuses a longer file without all of it in memory.
func readText(files fs.FS, path string) (string, error) {
	file, err := files.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(io.LimitReader(file, MaxDefinitionBytes+1))
	return string(text), err
}

func unknownIfAbsent(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w of %s", ErrUnknownType, name)
	}
	return err
}
