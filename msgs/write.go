package msgs

import (
	"encoding/binary"
	"math"
	"strconv"
)

// Append adds to buffer the little-endian message that the plan's variables describe. Other fields are zero or empty.
// A slice that is tied to a fixed array is cut or filled to its length.
func (p *Plan) Append(buffer []byte) []byte {
	if p.encoding == CDR {
		buffer = append(buffer, 0, 1, 0, 0)
	}
	return p.write(buffer, len(buffer), p.steps, false)
}

// write appends steps, aligned from origin. With blank set, it ignores their variables.
func (p *Plan) write(buffer []byte, origin int, steps []step, blank bool) []byte {
	for i := range steps {
		s := &steps[i]
		start := origin + aligned(len(buffer)-origin, s.align)
		buffer = appendZeros(buffer, start+s.size-len(buffer))
		slots := s.slots
		if blank {
			slots = nil
		}
		switch s.kind {
		case blockStep:
			writeBlock(slots, buffer[start:])
		case stringStep:
			if len(slots) > 0 {
				buffer = append(buffer, *slots[0].text...)
			}
			if p.encoding == CDR {
				buffer = append(buffer, 0)
			}
			binary.LittleEndian.PutUint32(buffer[start:], uint32(len(buffer)-start-s.size))
		case listStep:
			buffer = p.writeList(buffer, origin, s.list, blank)
		}
	}
	return buffer
}

func appendZeros(buffer []byte, count int) []byte {
	end := len(buffer) + count
	if end > cap(buffer) {
		return append(buffer, make([]byte, count)...)
	}
	clear(buffer[len(buffer):end])
	return buffer[:end]
}

func (p *Plan) writeList(buffer []byte, origin int, l *listLayout, blank bool) []byte {
	given, indexed := 0, l.indexed
	switch {
	case blank:
		indexed = nil
	case l.slice != nil:
		given = l.slice.length()
	case len(indexed) > 0:
		given = indexed[len(indexed)-1].index + 1
	}
	count := l.fixed
	if count == Sequence {
		count = given
		binary.LittleEndian.PutUint32(buffer[len(buffer)-4:], uint32(count))
	}
	for i := range count {
		steps := l.element
		if l.slice != nil && i < given {
			l.slice.load(i)
		} else if len(indexed) > 0 && indexed[0].index == i {
			steps, indexed = indexed[0].steps, indexed[1:]
		}
		buffer = p.write(buffer, origin, steps, i >= given)
	}
	return buffer
}

func writeBlock(slots []slot, block []byte) {
	for i := range slots {
		s := &slots[i]
		if s.kind == Float64 && s.float != nil {
			binary.LittleEndian.PutUint64(block[s.offset:], math.Float64bits(*s.float))
		} else {
			s.put(block[s.offset:])
		}
	}
}

// put writes a variable of any kind as a number of any kind.
func (s *slot) put(b []byte) {
	whole, number := s.value()
	switch s.kind {
	case Bool:
		if number != 0 {
			b[0] = 1
		}
	case Int8, Uint8:
		b[0] = byte(whole)
	case Int16, Uint16:
		binary.LittleEndian.PutUint16(b, uint16(whole))
	case Int32, Uint32:
		binary.LittleEndian.PutUint32(b, uint32(whole))
	case Float32:
		binary.LittleEndian.PutUint32(b, math.Float32bits(float32(number)))
	case Float64:
		binary.LittleEndian.PutUint64(b, math.Float64bits(number))
	case Time, Duration:
		seconds, nanoseconds := whole/1e9, whole%1e9
		if nanoseconds < 0 {
			seconds, nanoseconds = seconds-1, nanoseconds+1e9
		}
		binary.LittleEndian.PutUint32(b, uint32(seconds))
		binary.LittleEndian.PutUint32(b[4:], uint32(nanoseconds))
	default:
		binary.LittleEndian.PutUint64(b, uint64(whole))
	}
}

// value returns the variable as both kinds of number. Text that is no number gives zero.
func (v *variable) value() (whole int64, number float64) {
	switch {
	case v.float != nil:
		return int64(*v.float), *v.float
	case v.integer != nil:
		whole = *v.integer
	case v.text != nil:
		whole, _ = strconv.ParseInt(*v.text, 10, 64)
	case *v.boolean:
		whole = 1
	}
	return whole, float64(whole)
}
