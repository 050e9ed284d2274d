package contests

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"

	"gavel/web/service"
)

// ContestSources returns a function that writes the teams' sources as a zip, for the jury.
// A file's path is TEAM/LABEL/SUBMISSION-VERDICT/NAME.
func (s *Service) ContestSources(c service.Caller, id uint64) (func(io.Writer) error, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err == nil {
		err = v.mustBeUnconfined()
	}
	if err != nil {
		return nil, err
	}
	p, attempts, err := v.attempts()
	return func(w io.Writer) error {
		archive, harmless := zip.NewWriter(w), strings.NewReplacer(`\`, "_", "../", "_", ":", "_")
		for _, a := range attempts {
			if p.teams[a.Team] == nil || a.ID >= recordedIDs {
				continue
			}
			source, err := s.core.Source(service.Local(), a.ID)
			if err != nil {
				return err
			}
			for _, f := range source.Files {
				name := harmless.Replace(f.Name)
				header := &zip.FileHeader{
					Name:   fmt.Sprintf("%s/%s/%d-%s/%s", a.Team, a.Problem, a.ID, cmp.Or(a.Verdict, unjudged), strings.TrimLeft(name, "/")),
					Method: zip.Deflate, Modified: p.Clock.Instant(a.Time),
				}
				file, err := archive.CreateHeader(header)
				if err == nil {
					_, err = file.Write(f.Data)
				}
				if err != nil {
					return err
				}
			}
		}
		return archive.Close()
	}, err
}
