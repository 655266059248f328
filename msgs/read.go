package msgs

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// The errors of Read.
var (
	ErrTruncated = errors.New("the message is shorter than its definition")
	ErrEncoding  = errors.New("the message is not in plain CDR")
	ErrTooLarge  = errors.New("the message has a list or a string beyond the limit")
)

// cdrHeaderSize is that of the encapsulation: 0, 1 if little-endian, and two bytes of options. Alignment counts from its end.
const cdrHeaderSize = 4

// Read sets the plan's variables from a message. Bytes past its end are taken for padding.
// After an error the variables hold a mixture of messages.
func (p *Plan) Read(data []byte) error {
	if p.encoding == CDR {
		if len(data) < cdrHeaderSize {
			return ErrTruncated
		}
		if data[0] != 0 || data[1] > 1 {
			return ErrEncoding
		}
		p.bigEndian, data = data[1] == 0, data[cdrHeaderSize:]
	}
	p.data, p.room = data, MaxListLength
	// Each element keeps the longest list that it ever held, so a stream could fill them all. This bounds their sum.
	if p.release = p.capacity > 4*MaxListLength; p.release {
		p.capacity = 0
	}
	_, err := p.read(p.steps, 0)
	p.data = nil
	return err
}

func (p *Plan) read(steps []step, at int) (end int, err error) {
	for i := range steps {
		s := &steps[i]
		start := aligned(at, s.align)
		if at = start + s.size; at > len(p.data) {
			return 0, ErrTruncated
		}
		switch s.kind {
		case blockStep:
			p.readBlock(s.slots, p.data[start:at])
		case stringStep:
			at, err = p.readString(s.slots, at, int(p.uint32(p.data[start:])))
		case listStep:
			count := s.list.fixed
			if count == Sequence {
				count = int(p.uint32(p.data[start:]))
			}
			at, err = p.readList(s.list, at, count)
		}
		if err != nil {
			return 0, err
		}
	}
	return at, nil
}

func (p *Plan) readBlock(slots []slot, block []byte) {
	for i := range slots {
		s := &slots[i]
		if s.kind == Float64 && s.float != nil {
			*s.float = math.Float64frombits(p.uint64(block[s.offset:]))
		} else {
			p.convert(s, block[s.offset:])
		}
	}
}

// convert reads a number of any kind into a variable of any kind.
func (p *Plan) convert(s *slot, b []byte) {
	var whole int64
	var number float64
	switch s.kind {
	case Float32:
		number = float64(math.Float32frombits(p.uint32(b)))
		whole = int64(number)
	case Float64:
		number = math.Float64frombits(p.uint64(b))
		whole = int64(number)
	case Uint64:
		whole, number = int64(p.uint64(b)), float64(p.uint64(b))
	default:
		whole = p.integer(s.kind, b)
		number = float64(whole)
	}
	var digits [32]byte
	switch {
	case s.float != nil:
		*s.float = number
	case s.integer != nil:
		*s.integer = whole
	case s.boolean != nil:
		*s.boolean = number != 0
	case s.kind == Uint64:
		p.strings.set(s.text, strconv.AppendUint(digits[:0], uint64(whole), 10))
	case s.kind.isInteger():
		p.strings.set(s.text, strconv.AppendInt(digits[:0], whole, 10))
	default:
		p.strings.set(s.text, strconv.AppendFloat(digits[:0], number, 'f', -1, 64))
	}
}

func (p *Plan) integer(kind Kind, b []byte) int64 {
	switch kind {
	case Bool, Uint8:
		return int64(b[0])
	case Int8:
		return int64(int8(b[0]))
	case Int16:
		return int64(int16(p.uint16(b)))
	case Uint16:
		return int64(p.uint16(b))
	case Int32:
		return int64(int32(p.uint32(b)))
	case Uint32:
		return int64(p.uint32(b))
	case Time, Duration:
		// ROS 1 has unsigned times and signed durations. ROS 2 has signed seconds and unsigned nanoseconds in both.
		seconds, nanoseconds := Int32, Uint32
		if p.encoding == ROS1 && kind == Time {
			seconds = Uint32
		} else if p.encoding == ROS1 {
			nanoseconds = Int32
		}
		return p.integer(seconds, b)*1e9 + p.integer(nanoseconds, b[4:])
	default:
		return int64(p.uint64(b))
	}
}

func (p *Plan) readString(slots []slot, at, length int) (end int, err error) {
	if length > len(p.data)-at {
		return 0, ErrTruncated
	}
	text := p.data[at : at+length]
	if p.encoding == CDR && length > 0 && text[length-1] == 0 {
		text = text[:length-1]
	}
	for i := range slots {
		if len(text) > MaxStringBytes {
			return 0, ErrTooLarge
		}
		p.strings.set(slots[i].text, text)
	}
	return at + length, nil
}

func (p *Plan) readList(l *listLayout, at, count int) (end int, err error) {
	if len(l.element) > 0 && count > len(p.data)-at { // an element takes at least one byte
		return 0, ErrTruncated
	}
	if l.length != nil {
		*l.length = count
	}
	if l.slice != nil {
		if p.room -= count; p.room < 0 {
			return 0, ErrTooLarge
		}
		l.slice.truncate(p.release)
		if l.slice.float32s != nil {
			return p.readFloat32s(l.slice.float32s, at, count)
		}
		for ; count > 0 && err == nil; count-- {
			l.slice.open()
			at, err = p.read(l.element, at)
			p.capacity += l.slice.close()
		}
		return at, err
	}
	next := 0
	for _, element := range l.indexed {
		if element.index >= count {
			zeroVariables(element.steps)
			continue
		}
		if at, err = p.skip(l.element, at, element.index-next); err != nil {
			return 0, err
		}
		if at, err = p.read(element.steps, at); err != nil {
			return 0, err
		}
		next = element.index + 1
	}
	return p.skip(l.element, at, count-next)
}

func (p *Plan) readFloat32s(into *[]float64, at, count int) (end int, err error) {
	if count == 0 {
		return at, nil
	}
	if p.encoding == CDR {
		at = aligned(at, 4)
	}
	if end = at + 4*count; end > len(p.data) {
		return 0, ErrTruncated
	}
	numbers, data := slices.Grow(*into, count)[:count], p.data[at:end]
	for i := range numbers {
		numbers[i] = float64(math.Float32frombits(p.uint32(data[4*i:])))
	}
	p.capacity, *into = p.capacity+cap(numbers)-cap(*into), numbers
	return end, nil
}

// skip passes over elements that have no variables: at once where each is one block, as the pixels of an image are.
func (p *Plan) skip(element []step, at, count int) (end int, err error) {
	if count == 0 || len(element) == 0 {
		return at, nil
	}
	if block := &element[0]; len(element) == 1 && block.kind == blockStep {
		if at = aligned(at, block.align) + (count-1)*aligned(block.size, block.align) + block.size; at > len(p.data) {
			return 0, ErrTruncated
		}
		return at, nil
	}
	for ; count > 0 && err == nil; count-- {
		at, err = p.read(element, at)
	}
	return at, err
}

func zeroVariables(steps []step) {
	for _, s := range steps {
		for _, v := range s.slots {
			switch {
			case v.float != nil:
				*v.float = 0
			case v.integer != nil:
				*v.integer = 0
			case v.boolean != nil:
				*v.boolean = false
			default:
				*v.text = ""
			}
		}
		if s.list == nil {
			continue
		}
		if s.list.length != nil {
			*s.list.length = 0
		}
		if s.list.slice != nil {
			s.list.slice.truncate(false)
		}
		for _, element := range s.list.indexed {
			zeroVariables(element.steps)
		}
	}
}

func (p *Plan) uint16(b []byte) uint16 {
	v := binary.LittleEndian.Uint16(b)
	if p.bigEndian {
		return bits.ReverseBytes16(v)
	}
	return v
}

func (p *Plan) uint32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if p.bigEndian {
		return bits.ReverseBytes32(v)
	}
	return v
}

func (p *Plan) uint64(b []byte) uint64 {
	v := binary.LittleEndian.Uint64(b)
	if p.bigEndian {
		return bits.ReverseBytes64(v)
	}
	return v
}
