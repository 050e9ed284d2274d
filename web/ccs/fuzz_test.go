package ccs

import (
	"encoding/base64"
	"errors"
	"testing"

	"gavel/web/servertest"
	"gavel/web/service"
)

// Any body is either a submission to some problem, or is refused as the sender's mistake.
func FuzzReadDraft(f *testing.F) {
	archive := base64.StdEncoding.EncodeToString(servertest.Zip(f, map[string]string{"a.py": "print(1)"}))
	f.Add(`{"problem_id": "A", "files": [{"data": "`+archive+`"}]}`, "")
	f.Add(`{"problem_id": "A", "files": [null]}`, "")
	f.Add("--b\r\nContent-Disposition: form-data; name=\"problem\"\r\n\r\nA\r\n--b--\r\n", "b")
	f.Fuzz(func(t *testing.T, body, boundary string) {
		d, err := readDraft([]byte(body), []byte(boundary))
		if _, refused := errors.AsType[*service.Error](err); !refused && (err != nil || d.problem == "") {
			t.Errorf("got %+v, %v", d, err)
		}
	})
}
