// Command generate writes params/default.yaml, docs/parameters.md and docs/learnt.md from the parameters' declarations.
// Run it with go generate ./internal/params.
package main

import (
	"bytes"
	"embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
)

//go:embed *.tmpl
var templates embed.FS

const header = `Every parameter of ekf_node, at its default. Copy just the lines that you change.

Most people set only these: %s,
and a sensor's %s.

Noise, wander and calibration are learnt, so leave them alone. A calibration value has a second line, NAME_sigma:
the doubt in it before driving, where 0 freezes it.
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
	var defaults bytes.Buffer
	comment := fmt.Sprintf(header, strings.Join(firstOfNode, ", "), strings.Join(firstOfSensor, ", "))
	if err := set.Write(&defaults, params.File{Header: comment, All: true}); err != nil {
		return nil, err
	}
	tables, err := group(set)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"params/default.yaml": defaults.Bytes()}
	functions := template.FuncMap{"cell": strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace}
	pages := template.Must(template.New("").Funcs(functions).ParseFS(templates, "*.tmpl"))
	for _, name := range []string{"parameters.md", "learnt.md"} {
		var page bytes.Buffer
		if err := pages.ExecuteTemplate(&page, name+".tmpl", tables); err != nil {
			return nil, err
		}
		files["docs/"+name] = page.Bytes()
	}
	return files, nil
}
