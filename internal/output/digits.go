package output

import (
	"encoding/binary"
	"math"
	"strconv"
)

// This file spells numbers through integers, in a third of strconv's time. Formatting is a large part of a replay.

// appendMillionths writes each value with six decimals.
func appendMillionths(row []byte, separator byte, values ...float64) []byte {
	for _, value := range values {
		if row = append(row, separator); math.Abs(value) < 1e12 {
			row = appendDecimal(row, int64(math.RoundToEven(value*1e6)), 1e6)
		} else {
			row = strconv.AppendFloat(row, value, 'f', 6, 64)
		}
	}
	return row
}

// appendScientific writes ten digits and an exponent, exactly as strconv does.
// So many keep a long, thin ellipse positive definite after rounding.
func appendScientific(row []byte, value float64) []byte {
	const decimals, unit = 9, 1e9
	const log10Of2 = 1233 // in 4096ths
	exponent := (int(math.Float64bits(value)>>52&0x7ff) - 1023) * log10Of2 >> 12
	if math.Abs(value) >= math.Pow10(exponent+1) {
		exponent++
	}
	// The product is off by less than 1e-5, which can change its rounding only near a half.
	scaled := value * math.Pow10(decimals-exponent)
	count := math.RoundToEven(scaled)
	if isClear := math.Abs(scaled-count) < 0.499 && math.Abs(count) > unit && math.Abs(count) < 10*unit; !isClear || max(exponent, -exponent) > 99 {
		return strconv.AppendFloat(row, value, 'e', decimals, 64)
	}
	sign := byte('+')
	if exponent < 0 {
		sign, exponent = '-', -exponent
	}
	return append(appendDecimal(row, int64(count), unit), 'e', sign, '0'+byte(exponent/10), '0'+byte(exponent%10))
}

// appendDecimal writes count/unit exactly, where unit is 1e6 or 1e9.
func appendDecimal(row []byte, count int64, unit uint64) []byte {
	magnitude := uint64(count)
	if count < 0 {
		row, magnitude = append(row, '-'), -magnitude
	}
	if unit == 1e6 {
		row = append(appendWhole(row, magnitude/1e6), '.')
		return binary.LittleEndian.AppendUint64(row, eightDigits(magnitude%1e6*100))[:len(row)+6]
	}
	row = append(appendWhole(row, magnitude/1e9), '.', '0'+byte(magnitude%1e9/1e8))
	return binary.LittleEndian.AppendUint64(row, eightDigits(magnitude%1e8))
}

func appendWhole(row []byte, n uint64) []byte {
	if n < 10 {
		return append(row, '0'+byte(n))
	}
	return strconv.AppendUint(row, n, 10)
}

// eightDigits spells n < 1e8 with leading zeros. The first digit is in the lowest byte.
func eightDigits(n uint64) uint64 {
	pair := func(n uint64) uint64 { return uint64(digitPairs[n%100]) }
	return pair(n/1e6) | pair(n/1e4)<<16 | pair(n/100)<<32 | pair(n)<<48
}

var digitPairs = func() (pairs [100]uint16) {
	for n := range uint16(len(pairs)) {
		pairs[n] = ('0' + n/10) | ('0'+n%10)<<8
	}
	return pairs
}()
