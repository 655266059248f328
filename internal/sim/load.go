package sim

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
)

//go:embed scenarios/*.yaml
var builtin embed.FS

const maxScenarioBytes = 4 << 20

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
	scenario, parseErr := Parse(text)
	if err := errors.Join(err, parseErr); err != nil {
		panic(err)
	}
	return scenario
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
	text, err := table.ReadText(file, maxScenarioBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nameOrPath, err)
	}
	return []byte(text), nil
}

var unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)

// Parse reads and checks a scenario. What it leaves out takes its default.
func Parse(text []byte) (Scenario, error) {
	scenario := DefaultScenario()
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&scenario); err != nil && !errors.Is(err, io.EOF) {
		message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
		return Scenario{}, errors.New(unknownField.ReplaceAllString(message, `unknown key "$1" (docs/simulation.md lists the keys)`))
	}
	return scenario, scenario.validate()
}

// The sensors take yaml's function form of unmarshalling, since its node form would forget to refuse unknown keys.

// UnmarshalYAML starts from the defaults.
func (o *Odometry) UnmarshalYAML(decode func(any) error) error {
	type fields Odometry
	*o = *DefaultOdometry()
	return decode((*fields)(o))
}

// UnmarshalYAML starts from the defaults.
func (u *IMU) UnmarshalYAML(decode func(any) error) error {
	type fields IMU
	*u = *DefaultIMU()
	return decode((*fields)(u))
}

// UnmarshalYAML starts from the defaults.
func (d *Detector) UnmarshalYAML(decode func(any) error) error {
	type fields Detector
	*d = DefaultDetector()
	return decode((*fields)(d))
}

// UnmarshalYAML starts from the defaults.
func (p *PoseFixes) UnmarshalYAML(decode func(any) error) error {
	type fields PoseFixes
	*p = *DefaultPoseFixes()
	return decode((*fields)(p))
}

// UnmarshalYAML starts from the defaults.
func (g *GNSS) UnmarshalYAML(decode func(any) error) error {
	type fields GNSS
	*g = *DefaultGNSS()
	return decode((*fields)(g))
}
