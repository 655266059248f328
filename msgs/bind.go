package msgs

import (
	"fmt"
	"strconv"
	"strings"
)

// Binder ties fields to variables while a plan is compiled. A path is names joined by dots, each with an optional index:
// "results[0].pose.covariance[7]". The empty path is the binder's own field. The first fault is Compile's error.
type Binder struct {
	node *node
	err  *error
}

// node is a field, or an element of one, that some path has reached.
type node struct {
	field     Field
	owner     string        // the type and path, for errors
	children  map[int]*node // by field number in a message, and by index in a list
	variables []variable
	list      *list
	length    *int
}

// variable points at the one Go value that is tied to a field.
type variable struct {
	float   *float64
	integer *int64
	boolean *bool
	text    *string
}

// list moves the elements of a Go slice through the one variable that the element's fields are tied to.
type list struct {
	element  *node
	length   func() int
	truncate func(release bool)
	open     func()              // before the reading of one more element
	close    func() (growth int) // after it; the growth is that of the slice's capacity
	load     func(int)           // before the writing of an element
	float32s *[]float64          // the slice itself, where the list holds plain float32
}

// Compile makes a plan for the variables that bind ties to fields of t. They must outlive the plan.
func Compile(t *Type, bind func(*Binder)) (*Plan, error) {
	var err error
	root := &node{field: Field{Kind: Message, Type: t}, owner: t.Name}
	if bind(&Binder{root, &err}); err != nil {
		return nil, err
	}
	return &Plan{encoding: t.Encoding, steps: layOut(t.Encoding, root.field, root)}, nil
}

// Float ties v to a number of any kind.
func (b *Binder) Float(path string, v *float64) {
	b.tie(path, "a number", Kind.isNumber, variable{float: v})
}

// Int ties v to a number of any kind. A fraction is dropped.
func (b *Binder) Int(path string, v *int64) {
	b.tie(path, "a number", Kind.isNumber, variable{integer: v})
}

// Bool ties v to a bool, or to a number that is true unless zero.
func (b *Binder) Bool(path string, v *bool) {
	b.tie(path, "a bool", Kind.isNumber, variable{boolean: v})
}

// Time ties a count of nanoseconds to a time or a duration.
func (b *Binder) Time(path string, v *int64) {
	b.tie(path, "a time", Kind.isTime, variable{integer: v})
}

// String ties v to a string, or to a number as plain decimal text. What is read stays valid after the next message.
func (b *Binder) String(path string, v *string) {
	b.tie(path, "a string or a number", func(k Kind) bool { return k == String || k.isNumber() }, variable{text: v})
}

// Floats ties each of v to the element of a list at the same index.
func (b *Binder) Floats(path string, v []float64) {
	for i := range v {
		b.Float(path+"["+strconv.Itoa(i)+"]", &v[i])
	}
}

// Strings ties v to a list of strings.
func (b *Binder) Strings(path string, v *[]string) {
	List(b, path, v, func(b *Binder, s *string) { b.String("", s) })
}

// FloatList ties v to a list of numbers. It reads a long list of float32 many times faster than List does.
func (b *Binder) FloatList(path string, v *[]float64) {
	List(b, path, v, func(b *Binder, number *float64) { b.Float("", number) })
	if n := b.reachList(path); n != nil && n.list != nil && n.field.Kind == Float32 {
		n.list.float32s = v
	}
}

// Len has Read give the length of a list. Variables tied to an index beyond it read as zero.
func (b *Binder) Len(path string, v *int) {
	if n := b.reachList(path); n != nil {
		n.length = v
	}
}

// List ties a slice to a list, whose elements bind describes. Read reuses the slice's memory, and that of slices in it.
func List[T any](b *Binder, path string, slice *[]T, bind func(b *Binder, element *T)) {
	n := b.reachList(path)
	if n == nil {
		return
	}
	if n.list != nil || len(n.children) > 0 {
		b.Fail(fmt.Errorf("%s is already in use", n.owner))
		return
	}
	current := new(T)
	n.list = &list{
		element: n.element("[]"),
		length:  func() int { return len(*slice) },
		truncate: func(release bool) {
			if *slice = (*slice)[:0]; release {
				*slice = nil
			}
		},
		open: func() {
			if s := *slice; len(s) < cap(s) {
				*current = s[:len(s)+1][len(s)]
			} else {
				*current = *new(T)
			}
		},
		close: func() int {
			before := cap(*slice)
			*slice = append(*slice, *current)
			return cap(*slice) - before
		},
		load: func(i int) { *current = (*slice)[i] },
	}
	if bind(&Binder{n.list.element, b.err}, current); !n.list.element.holdsList() {
		n.list.open = func() {} // there is no memory to reuse
	}
}

func (n *node) holdsList() bool {
	for _, child := range n.children {
		if child.holdsList() {
			return true
		}
	}
	return n.list != nil
}

// At returns a binder whose paths start at the given field.
func (b *Binder) At(path string) *Binder { return &Binder{b.reach(path), b.err} }

// Has reports whether the field exists.
func (b *Binder) Has(path string) bool {
	_, ok := b.Field(path)
	return ok
}

// Field describes a field, if it exists, without tying anything to it.
func (b *Binder) Field(path string) (Field, bool) {
	if b.node == nil {
		return Field{}, false
	}
	n, err := (&node{field: b.node.field}).walk(path)
	if err != nil {
		return Field{}, false
	}
	return n.field, true
}

func (b *Binder) tie(path, wanted string, fits func(Kind) bool, v variable) {
	n := b.reach(path)
	switch {
	case n == nil:
	case n.field.Length != Single:
		b.Fail(fmt.Errorf("%s is a list, where %s is needed: add an index, such as [0]", n.owner, wanted))
	case !fits(n.field.Kind):
		b.Fail(fmt.Errorf("%s is a %s, where %s is needed%s", n.owner, n.field.spelling, wanted, n.choices()))
	default:
		n.variables = append(n.variables, v)
	}
}

func (b *Binder) reachList(path string) *node {
	n := b.reach(path)
	if n != nil && n.field.Length == Single {
		b.Fail(fmt.Errorf("%s is not a list%s", n.owner, b.node.choices()))
		return nil
	}
	return n
}

func (b *Binder) reach(path string) *node {
	if b.node == nil {
		return nil
	}
	n, err := b.node.walk(path)
	if err != nil {
		b.Fail(fmt.Errorf("%w%s", err, n.choices()))
		return nil
	}
	return n
}

// Fail makes err the error of Compile, unless there already is one.
func (b *Binder) Fail(err error) {
	if *b.err == nil {
		*b.err = err
	}
}

// walk follows a path. With an error, it returns the last node that it reached.
func (n *node) walk(path string) (*node, error) {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		name, index, indexed := strings.Cut(part, "[")
		if name != "" {
			member, err := n.member(name)
			if err != nil {
				return n, err
			}
			n = member
		}
		if indexed {
			i, err := strconv.Atoi(strings.TrimSuffix(index, "]"))
			length := n.field.Length
			if length == Sequence {
				length = MaxListLength
			}
			if err != nil || i < 0 || i >= length || n.list != nil {
				return n, fmt.Errorf("%s has no element [%s", n.owner, index)
			}
			n = n.child(i, n.element("["+index))
		}
	}
	return n, nil
}

func (n *node) member(name string) (*node, error) {
	if n.field.Length != Single {
		return nil, fmt.Errorf("%s is a list: add an index, such as [0], before %q", n.owner, name)
	}
	if n.field.Kind == Message {
		for i, f := range n.field.Type.Fields {
			if f.Name == name {
				return n.child(i, &node{field: f, owner: n.owner + "." + name}), nil
			}
		}
	}
	return nil, fmt.Errorf("%s has no field %q", n.owner, name)
}

func (n *node) element(index string) *node {
	element := &node{field: n.field, owner: n.owner + index}
	element.field.Length = Single
	return element
}

// child returns the node at a place, which is fresh if no path has been there.
func (n *node) child(place int, fresh *node) *node {
	if n.children == nil {
		n.children = map[int]*node{}
	}
	if n.children[place] == nil {
		n.children[place] = fresh
	}
	return n.children[place]
}

// choices ends an error with the names that would have been right.
func (n *node) choices() string {
	if n.field.Kind != Message {
		return ""
	}
	return "; its fields are " + strings.Join(n.field.Type.Paths(), ", ")
}
