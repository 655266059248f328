package params

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"landmark_ekf/internal/limits"
	"landmark_ekf/internal/table"
	"landmark_ekf/localization"
)

// SigmaSuffix turns the name of a calibration value into the name of the doubt in it.
const SigmaSuffix = "_sigma"

// Parameter is a declaration, with its present value.
type Parameter struct {
	Name           string // dotted, as in sensors.imu.topic
	Value, Default Value
	Origin         Origin
	Unit, Help     string
	limits.Limits
	Live   bool // it may change while running
	IsPath bool // in a parameter file it is relative to that file

	mayBeInfinite bool // .inf stands for Max
	field         reflect.Value
}

// Origin is where a value was set. The zero Origin is the default.
type Origin struct {
	Source string // a file, or words such as "-p history"
	Line   int    // in a file
}

// Given reports whether the user set the value.
func (o Origin) Given() bool { return o.Source != "" }

func (o Origin) String() string {
	if o.Line > 0 {
		return fmt.Sprintf("%s:%d", o.Source, o.Line)
	}
	return cmp.Or(o.Source, "default")
}

// declare lists the parameters in the struct that holder points to.
// A bad tag is a bug, which the package's tests meet first, so it panics.
func declare(prefix string, holder any) []Parameter {
	return declareFields(prefix, reflect.ValueOf(holder).Elem())
}

func declareFields(prefix string, holder reflect.Value) []Parameter {
	var list []Parameter
	for info, field := range holder.Fields() {
		switch name := info.Tag.Get("param"); {
		case name == "" && info.Anonymous && field.Kind() == reflect.Struct:
			list = append(list, declareFields(prefix, field)...)
		case name == "":
		case info.Type == reflect.TypeFor[localization.Prior]():
			value := declareOne(prefix+name, info.Tag, field.FieldByName("Value"))
			sigma := declareOne(prefix+name+SigmaSuffix, info.Tag, field.FieldByName("Sigma"))
			sigma.Help = "Doubt in " + name + " before driving; 0 freezes it."
			sigma.Bounded, sigma.Min, sigma.Max = true, 0, cmp.Or(value.Max-value.Min, maxSigma)
			list = append(list, value, sigma)
		case field.Kind() == reflect.Struct:
			list = append(list, declareFields(prefix+name+".", field)...)
		default:
			list = append(list, declareOne(prefix+name, info.Tag, field))
		}
	}
	return list
}

// maxSigma bounds the doubt in a value that has no range.
const maxSigma = 1000

func declareOne(name string, tag reflect.StructTag, field reflect.Value) Parameter {
	value, err := valueOf(field)
	p := Parameter{
		Name: name, Value: value, Default: value, Unit: tag.Get("unit"), Help: tag.Get("help"),
		Live: tag.Get("live") == "true", IsPath: tag.Get("path") == "true", mayBeInfinite: tag.Get("infinite") == "true", field: field,
	}
	var badTag error
	p.Limits, badTag = limits.Parse(tag)
	if err := cmp.Or(err, badTag); err != nil {
		panic(fmt.Sprintf("the declaration of parameter %s: %v", name, err))
	}
	return p
}

// check holds a value of the right type against the declared limits.
func (p *Parameter) check(v Value) error {
	numbers := v.Doubles
	switch v.Type {
	case Integer:
		numbers = []float64{float64(v.Integer)}
	case Double:
		numbers = []float64{v.Double}
	case String:
		if !p.AllowsChoice(v.String) && (v.String != "" || p.Default.String != "") {
			return fmt.Errorf("must be %s, not %s", p.ChoicesText(), table.Excerpt(v.String))
		}
	}
	for _, item := range v.Strings {
		if !p.AllowsChoice(item) {
			return fmt.Errorf("may list %s, not %s", p.ChoicesText(), table.Excerpt(item))
		}
	}
	if count := len(v.Doubles) + len(v.Strings); count > 0 && !p.AllowsLength(count) {
		return fmt.Errorf("needs %s entries, not %d. %s", p.LengthsText(), count, p.Help)
	}
	for _, number := range numbers {
		if math.IsInf(number, 0) && !p.Bounded {
			return errors.New("must be finite")
		}
		if !p.AllowsNumber(number) {
			return fmt.Errorf("must be from %s, not %g", strings.TrimSpace(p.RangeText()+" "+p.Unit), number)
		}
	}
	return nil
}

// IsChanged reports whether the value differs from the default.
func (p *Parameter) IsChanged() bool { return p.Origin.Given() && p.Value.YAML() != p.Default.YAML() }
