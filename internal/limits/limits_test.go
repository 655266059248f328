package limits

import (
	"math"
	"reflect"
	"testing"
)

func TestATagLimitsValues(t *testing.T) {
	l, err := Parse(`range:"-1e-3,2" choices:"a,b,c" length:"3,6"`)
	if want := "a, b or c, 3 or 6 entries, -0.001 to 2"; err != nil || l.Allowed() != want {
		t.Fatalf("got %q and %v, want %q", l.Allowed(), err, want)
	}
	for x, want := range map[float64]bool{-0.001: true, 2: true, -0.002: false, 2.1: false, math.NaN(): false} {
		if l.AllowsNumber(x) != want {
			t.Errorf("AllowsNumber(%g) is not %t", x, want)
		}
	}
	if !l.AllowsChoice("b") || l.AllowsChoice("") || !l.AllowsLength(6) || l.AllowsLength(4) {
		t.Errorf("%+v misjudges a choice or a length", l)
	}
}

func TestNoTagAllowsEverything(t *testing.T) {
	l, err := Parse(`unit:"m"`)
	if err != nil || l.Allowed() != "" || !l.AllowsNumber(-1e300) || !l.AllowsChoice("x") || !l.AllowsLength(9) {
		t.Errorf("got %+v and %v", l, err)
	}
}

func TestABadTagIsRefused(t *testing.T) {
	for _, tag := range []reflect.StructTag{`range:"1"`, `range:"2,1"`, `range:"0,1,2"`, `length:"3,x"`} {
		if l, err := Parse(tag); err == nil {
			t.Errorf("%s gives %+v", tag, l)
		}
	}
}
