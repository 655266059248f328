package msgs

import (
	"maps"
	"slices"
)

// Plan reads messages of one type into its variables, and writes messages from them. It is not safe for concurrent use.
type Plan struct {
	encoding Encoding
	steps    []step

	// The state of a Read.
	data      []byte
	bigEndian bool
	room      int  // elements that may still be kept
	capacity  int  // elements that the lists have room for
	release   bool // the lists are to give up that room
	strings   stringTable
}

type stepKind uint8

const (
	blockStep stepKind = iota
	stringStep
	listStep
)

// step is a stretch of a message. A block is fixed-size values at offsets that are known once its start is aligned,
// so it costs one bounds check, and nothing more for values that nobody wants.
type step struct {
	kind        stepKind
	align, size int
	slots       []slot      // of a block, or the variables of a string
	list        *listLayout // of a list
}

// slot is a variable's place in a block.
type slot struct {
	offset int
	kind   Kind
	variable
}

// listLayout is a sequence, or a fixed array that is not part of a block.
type listLayout struct {
	fixed   int       // as Field.Length
	element []step    // of every element that has no variables of its own
	indexed []indexed // ascending
	slice   *list
	length  *int
}

type indexed struct {
	index int
	steps []step
}

type layout struct {
	encoding Encoding
	steps    []step
}

// layOut returns the steps of a field. n is nil where nothing in the field is tied.
func layOut(encoding Encoding, f Field, n *node) []step {
	l := layout{encoding: encoding}
	l.addField(f, n)
	return l.steps
}

var untied node

func (l *layout) addField(f Field, n *node) {
	if n == nil {
		n = &untied
	}
	size := kindSizes[f.Kind]
	switch {
	case f.Length > 0 && size > 0 && n.list == nil && n.length == nil:
		block, offset := l.reserve(f.Kind, f.Length)
		for _, i := range slices.Sorted(maps.Keys(n.children)) {
			block.addSlots(offset+i*size, f.Kind, n.children[i])
		}
	case f.Length != Single:
		l.addList(f, n)
	case f.Kind == Message:
		if len(f.Type.Fields) == 0 && l.encoding == CDR {
			l.reserve(Uint8, 1) // IDL has no empty struct, so rosidl adds a byte
		}
		for i, member := range f.Type.Fields {
			l.addField(member, n.children[i])
		}
	case f.Kind == String:
		s := step{kind: stringStep, align: l.alignment(Uint32), size: 4}
		s.addSlots(0, String, n)
		l.steps = append(l.steps, s)
	default:
		block, offset := l.reserve(f.Kind, 1)
		block.addSlots(offset, f.Kind, n)
	}
}

func (l *layout) addList(f Field, n *node) {
	list := &listLayout{fixed: f.Length, slice: n.list, length: n.length}
	f.Length = Single
	if n.list != nil {
		list.element = layOut(l.encoding, f, n.list.element)
	} else {
		list.element = layOut(l.encoding, f, nil)
	}
	for _, i := range slices.Sorted(maps.Keys(n.children)) {
		list.indexed = append(list.indexed, indexed{i, layOut(l.encoding, f, n.children[i])})
	}
	if list.fixed == Sequence {
		l.steps = append(l.steps, step{kind: listStep, align: l.alignment(Uint32), size: 4, list: list})
	} else if len(list.element) > 0 { // an array of empty messages takes no bytes, so no bytes would bound the work on it
		l.steps = append(l.steps, step{kind: listStep, align: 1, list: list})
	}
}

// reserve finds room for values in the last block, or in a new one if they need a stricter alignment than it has.
func (l *layout) reserve(kind Kind, count int) (block *step, offset int) {
	align := l.alignment(kind)
	if last := len(l.steps) - 1; last < 0 || l.steps[last].kind != blockStep || l.steps[last].align < align {
		l.steps = append(l.steps, step{kind: blockStep, align: align})
	}
	block = &l.steps[len(l.steps)-1]
	offset = aligned(block.size, align)
	block.size = offset + count*kindSizes[kind]
	return block, offset
}

func (l *layout) alignment(kind Kind) int {
	switch {
	case l.encoding == ROS1:
		return 1
	case kind.isTime():
		return 4
	}
	return kindSizes[kind]
}

func (s *step) addSlots(offset int, kind Kind, n *node) {
	for _, v := range n.variables {
		s.slots = append(s.slots, slot{offset, kind, v})
	}
}

func aligned(offset, align int) int { return (offset + align - 1) &^ (align - 1) }
