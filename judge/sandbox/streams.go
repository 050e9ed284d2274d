package sandbox

import (
	"errors"
	"os"
)

// streams are the standard input and output of one run. A box makes the
// next run's while it waits for a program, so that no test waits for them.
type streams struct {
	stdin, stdout *os.File
	// output is our end of stdout.
	output *os.File
}

func newStreams() (*streams, error) {
	var s streams
	var inErr, outErr error
	s.stdin, inErr = MemoryFile()
	s.output, s.stdout, outErr = Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		s.close()
		return nil, err
	}
	return &s, nil
}

// close takes nil, and files that are missing or closed already.
func (s *streams) close() {
	if s != nil {
		_, _, _ = s.stdin.Close(), s.stdout.Close(), s.output.Close()
	}
}

func (b *Box) takeStreams() (*streams, error) {
	s := b.spare
	if b.spare = nil; s == nil {
		return newStreams()
	}
	return s, nil
}
