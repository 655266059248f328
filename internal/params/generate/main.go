// Command generate writes params/default.yaml and docs/parameters.md from the parameters' declarations.
// Run it with go generate ./internal/params.
package main

import (
	"bytes"
	_ "embed"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
)

//go:embed parameters.md.tmpl
var page string

const header = `Every parameter of ekf_node, at its default. Most robots need only landmark_map: copy just the lines that you change.
A calibration value has a second line, NAME_sigma: the doubt in it before driving, where 0 freezes it.
A parameter marked "live" may change while running. The sensors after landmarks are examples, and are turned off.

Written by go generate ./internal/params.
`

func main() {
	files, err := render()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// render returns each file's text by its path in the repository.
func render() (map[string][]byte, error) {
	var examples []params.Source // one sensor of each kind that has no default sensor
	for _, kind := range adapter.Kinds() {
		if kind.DefaultSensor() == "" {
			examples = append(examples, params.Source{Assignment: params.SensorParameter(string(kind), "enabled") + ":=false"})
		}
	}
	set, err := params.Load(params.Arguments{Sources: examples})
	if err != nil {
		return nil, err
	}
	var defaults, reference bytes.Buffer
	if err := set.Write(&defaults, params.File{Header: header, All: true}); err != nil {
		return nil, err
	}
	functions := template.FuncMap{"cell": strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace}
	err = template.Must(template.New("page").Funcs(functions).Parse(page)).Execute(&reference, group(set))
	return map[string][]byte{"params/default.yaml": defaults.Bytes(), "docs/parameters.md": reference.Bytes()}, err
}

type row struct {
	*params.Parameter
	Key, Sigma string // Sigma is the default doubt, for a calibration value
}

type groups struct {
	General, EverySensor []row
	Kinds                []kindGroup
}

type kindGroup struct {
	Kind                  string
	Settings, Calibration []row
}

func group(set *params.Set) groups {
	var all groups
	for _, p := range set.List() {
		path := strings.SplitN(p.Name, ".", 3)
		if path[0] != "sensors" {
			all.General = append(all.General, row{Parameter: &p, Key: p.Name})
			continue
		}
		r := row{Parameter: &p, Key: path[2]}
		if r.Key == "kind" {
			all.Kinds = append(all.Kinds, kindGroup{Kind: p.Value.String})
		}
		kind := &all.Kinds[len(all.Kinds)-1]
		if last := len(kind.Settings) - 1; last >= 0 && r.Key == kind.Settings[last].Key+params.SigmaSuffix {
			kind.Settings[last].Sigma = p.Default.YAML()
			kind.Calibration, kind.Settings = append(kind.Calibration, kind.Settings[last]), kind.Settings[:last]
		} else {
			kind.Settings = append(kind.Settings, r)
		}
	}
	all.separateCommon()
	return all
}

// separateCommon moves the settings that all kinds share into EverySensor.
func (g *groups) separateCommon() {
	for _, candidate := range slices.Clone(g.Kinds[0].Settings) {
		varies := candidate.Key == "kind" || candidate.Key == "topic"
		same := func(r row) bool {
			return r.Key == candidate.Key && r.Help == candidate.Help && (varies || r.Default.YAML() == candidate.Default.YAML() && slices.Equal(r.Choices, candidate.Choices))
		}
		if slices.ContainsFunc(g.Kinds, func(k kindGroup) bool { return !slices.ContainsFunc(k.Settings, same) }) {
			continue
		}
		for i := range g.Kinds {
			g.Kinds[i].Settings = slices.DeleteFunc(g.Kinds[i].Settings, same)
		}
		if varies {
			candidate.Default.String = ""
		}
		g.EverySensor = append(g.EverySensor, candidate)
	}
}
