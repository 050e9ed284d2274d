package check

import (
	_ "embed"
	"slices"
)

// Testlib is gavel's own testlib.h, for jury programs that ship without one.
var Testlib = slices.Concat(testlibText, testlibResult, testlibPattern, testlibStream, testlibRandom, testlibProgram)

// The header's parts. Each builds on those before it.
var (
	//go:embed testlib/text.h
	testlibText []byte
	//go:embed testlib/result.h
	testlibResult []byte
	//go:embed testlib/pattern.h
	testlibPattern []byte
	//go:embed testlib/stream.h
	testlibStream []byte
	//go:embed testlib/random.h
	testlibRandom []byte
	//go:embed testlib/program.h
	testlibProgram []byte
)
