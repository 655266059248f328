package live

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestCPUTimeAgreesWithTheKernelsAccount(t *testing.T) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	earlier := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	if used, err := CPUTime(os.Getpid()); err != nil || used < earlier || used > earlier+time.Second {
		t.Errorf("CPUTime = %v, %v; getrusage said %v just before", used, err, earlier)
	}
}

func TestResidentCountsTouchedMemory(t *testing.T) {
	block := make([]byte, 50e6)
	for i := range block {
		block[i] = 1
	}
	if resident, err := Resident(os.Getpid()); err != nil || resident < 50 || resident > 1000 {
		t.Errorf("Resident = %v MB, %v after touching 50 MB", resident, err)
	}
}
