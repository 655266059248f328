package sim

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
)

//go:embed scenarios/*.yaml
var builtin embed.FS

var scenarioLimit = table.Limit{Bytes: 4 << 20, Remedy: "use scatter and wander in place of long lists"}

// Names lists the built-in scenarios.
func Names() []string {
	files, _ := builtin.ReadDir("scenarios")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// Named returns a built-in scenario, and panics if there is none of that name.
func Named(name string) Scenario {
	text, err := builtin.ReadFile("scenarios/" + name + ".yaml")
	scenario, parseErr := ParseFile(name, text)
	if err := errors.Join(err, parseErr); err != nil {
		panic(err)
	}
	return scenario
}

// Description returns that of a built-in scenario, which is its first line. Every command asks for them all
// to build its help, and parsing them would double its start-up time.
func Description(name string) string {
	text, _ := builtin.ReadFile("scenarios/" + name + ".yaml")
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimPrefix(line, "description: ")
}

// Text returns the YAML of the built-in scenario with this name, or else of the file at this path.
func Text(nameOrPath string) ([]byte, error) {
	if text, err := builtin.ReadFile("scenarios/" + nameOrPath + ".yaml"); err == nil {
		return text, nil
	}
	file, err := os.Open(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor one of the scenarios %s", nameOrPath, strings.Join(Names(), ", "))
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := table.ReadText(file, scenarioLimit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nameOrPath, err)
	}
	return []byte(text), nil
}

// Parse reads and checks a scenario. What it leaves out takes its default.
func Parse(text []byte) (Scenario, error) { return ParseFile("scenario", text) }

// ParseFile is Parse with a name for its messages.
func ParseFile(name string, text []byte) (Scenario, error) {
	roots, err := yamlfile.Read(bytes.NewReader(text), name, scenarioLimit)
	if err != nil {
		return Scenario{}, err
	}
	scenario, shapes := DefaultScenario(), newShapeCheck()
	for _, root := range roots {
		if err := shapes.check(root, reflect.TypeFor[Scenario](), "the scenario"); err != nil {
			return Scenario{}, fmt.Errorf("%s:%w", name, err)
		}
		if err := yamlfile.Decode(root, name, &scenario); err != nil {
			return Scenario{}, err
		}
	}
	if err := scenario.validate(); err != nil {
		return Scenario{}, fmt.Errorf("%s: %w", name, err)
	}
	return scenario, nil
}

// UnmarshalYAML starts from the defaults.
func (o *Odometry) UnmarshalYAML(node *yaml.Node) error {
	type fields Odometry
	*o = *DefaultOdometry()
	return node.Decode((*fields)(o))
}

// UnmarshalYAML starts from the defaults.
func (u *IMU) UnmarshalYAML(node *yaml.Node) error {
	type fields IMU
	*u = *DefaultIMU()
	return node.Decode((*fields)(u))
}

// UnmarshalYAML starts from the defaults.
func (d *Detector) UnmarshalYAML(node *yaml.Node) error {
	type fields Detector
	*d = DefaultDetector()
	return node.Decode((*fields)(d))
}

// UnmarshalYAML starts from the defaults.
func (p *PoseFixes) UnmarshalYAML(node *yaml.Node) error {
	type fields PoseFixes
	*p = *DefaultPoseFixes()
	return node.Decode((*fields)(p))
}

// UnmarshalYAML starts from the defaults.
func (g *GNSS) UnmarshalYAML(node *yaml.Node) error {
	type fields GNSS
	*g = *DefaultGNSS()
	return node.Decode((*fields)(g))
}

// UnmarshalYAML starts from the defaults.
func (h *Headings) UnmarshalYAML(node *yaml.Node) error {
	type fields Headings
	*h = *DefaultHeadings()
	return node.Decode((*fields)(h))
}

// UnmarshalYAML starts from the defaults.
func (c *Camera) UnmarshalYAML(node *yaml.Node) error {
	type fields Camera
	*c = *DefaultCamera()
	return node.Decode((*fields)(c))
}

// UnmarshalYAML starts from the defaults.
func (l *Laser) UnmarshalYAML(node *yaml.Node) error {
	type fields Laser
	*l = *DefaultLaser()
	return node.Decode((*fields)(l))
}
