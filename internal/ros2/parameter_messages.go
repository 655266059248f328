package ros2

import (
	"strings"

	"landmark_ekf/internal/params"
	"landmark_ekf/msgs"
)

// value is rcl_interfaces/ParameterValue.
type value struct {
	kind int64
	params.Value
}

func newValue(v params.Value) value { return value{int64(v.Type), v} }

func (v *value) bind(b *msgs.Binder) {
	b.Int("type", &v.kind)
	b.Bool("bool_value", &v.Bool)
	b.Int("integer_value", &v.Integer)
	b.Float("double_value", &v.Double)
	b.String("string_value", &v.String)
	msgs.List(b, "integer_array_value", &v.Integers, bindInteger)
	msgs.List(b, "double_array_value", &v.Doubles, func(b *msgs.Binder, x *float64) { b.Float("", x) })
	b.Strings("string_array_value", &v.Strings)
}

func bindInteger(b *msgs.Binder, i *int64) { b.Int("", i) }

// parameter is rcl_interfaces/Parameter.
type parameter struct {
	name  string
	value value
}

func bindParameter(b *msgs.Binder, p *parameter) {
	b.String("name", &p.name)
	p.value.bind(b.At("value"))
}

// A result says whether a request was granted, and why not.
type result struct {
	granted bool
	reason  string
}

// bindResult is for rcl_interfaces/SetParametersResult.
func bindResult(b *msgs.Binder, r *result) {
	b.Bool("successful", &r.granted)
	b.String("reason", &r.reason)
}

// descriptor is rcl_interfaces/ParameterDescriptor.
type descriptor struct {
	name, description, constraints string
	kind                           int64
	readOnly                       bool
	doubleRange, integerRange      []interval // at most one
}

type interval struct{ from, to float64 }

func describe(p params.Parameter) descriptor {
	d := descriptor{name: p.Name, description: p.Help, constraints: p.Allowed(), kind: int64(p.Value.Type), readOnly: !p.Live}
	if p.Unit != "" {
		d.description = strings.TrimSpace(p.Help + " Unit: " + p.Unit + ".")
	}
	switch {
	case p.Bounded && p.Value.Type == params.Double:
		d.doubleRange = []interval{{p.Min, p.Max}}
	case p.Bounded && p.Value.Type == params.Integer:
		d.integerRange = []interval{{p.Min, p.Max}}
	}
	return d
}

func bindDescriptor(b *msgs.Binder, d *descriptor) {
	b.String("name", &d.name)
	b.Int("type", &d.kind)
	b.String("description", &d.description)
	b.String("additional_constraints", &d.constraints)
	b.Bool("read_only", &d.readOnly)
	bindInterval := func(b *msgs.Binder, i *interval) { b.Float("from_value", &i.from); b.Float("to_value", &i.to) }
	msgs.List(b, "floating_point_range", &d.doubleRange, bindInterval)
	msgs.List(b, "integer_range", &d.integerRange, bindInterval)
}

// event is rcl_interfaces/ParameterEvent.
type event struct {
	stamp             int64
	node              string
	declared, changed []parameter
}

func (e *event) bind(b *msgs.Binder) {
	b.Time("stamp", &e.stamp)
	b.String("node", &e.node)
	msgs.List(b, "new_parameters", &e.declared, bindParameter)
	msgs.List(b, "changed_parameters", &e.changed, bindParameter)
}
