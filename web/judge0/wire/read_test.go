package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gavel/judge/language"
	"gavel/web/servertest"
)

var rules = Rules{
	Installed: func(id string) (*language.Language, error) {
		if id == "" {
			return nil, errors.New("unknown")
		}
		return &language.Language{Compiler: map[string]string{"c": "gcc"}[id]}, nil
	},
	CheckCallback: func(string) error { return errors.New("not listed") },
}

func TestFaults(t *testing.T) {
	zip := func(files map[string]string) string {
		return `"additional_files": "` + base64.StdEncoding.EncodeToString(servertest.Zip(t, files)) + `"`
	}
	many := map[string]string{}
	for i := range MaxZipEntries + 1 {
		many[fmt.Sprint(i)] = ""
	}
	const multiFile = `"language_id": 89, "source_code": null, `
	for attributes, want := range map[string]string{
		`"cpu_time_limit": 15, "memory_limit": "2048", "enable_network": "false"`: "",

		`"cpu_time_limit": 15.001`:                               "cpu_time_limit: must be less than or equal to 15.0",
		`"cpu_time_limit": "Inf"`:                                "cpu_time_limit: must be less than or equal to 15.0",
		`"cpu_time_limit": "NaN"`:                                "cpu_time_limit: is not a number",
		`"cpu_extra_time": -1`:                                   "cpu_extra_time: must be greater than or equal to 0",
		`"memory_limit": 2047`:                                   "memory_limit: must be greater than or equal to 2048",
		`"number_of_runs": 0`:                                    "number_of_runs: must be greater than 0",
		`"number_of_runs": 21`:                                   "number_of_runs: must be less than or equal to 20",
		`"enable_network": 1`:                                    "enable_network: enabling network is not allowed",
		`"source_code": " \n"`:                                   "source_code: can't be blank",
		`"stdin": ["a"]`:                                         "stdin: must be a string, a number or a boolean",
		`"callback_url": "http://a.test"`:                        "callback_url: not listed",
		`"compiler_options": "'a"`:                               "compiler_options: has a quote or a backslash that is not closed",
		`"command_line_arguments": "\u0000"`:                     "command_line_arguments: can't hold a zero byte",
		`"compiler_options": "` + strings.Repeat("é", 513) + `"`: "compiler_options: is too long (maximum is 512 characters)",
		`"language_id": 71, "compiler_options": "-O"`:            "compiler_options: setting compiler options is only allowed for compiled languages",

		`"additional_files": "%"`:          "additional_files: is not valid base64",
		`"additional_files": "AAAA"`:       "additional_files: the zip archive is damaged or incomplete: zip: not a valid zip file",
		zip(map[string]string{"../a": ""}): "additional_files: ../a: the path leaves the package",
		zip(many):                          "additional_files: the zip archive has more than 1000 files and folders",
		zip(map[string]string{"a": strings.Repeat("0", MaxUnzipped+1)}): "additional_files: the zip archive unpacks to more than 10240 KiB",
		zip(map[string]string{strings.Repeat("a", 256): ""}):            "additional_files: holds a path of more than 255 bytes",
		multiFile + `"stdin": ""`:                                       "additional_files: can't be blank",
		multiFile + zip(map[string]string{"folder/run": ""}):            `additional_files: must hold a script named "run" at its root, outside any folder`,
		`"language_id": 89, ` + zip(map[string]string{"run": ""}):       "source_code: must be blank",
	} {
		given, err := FromJSON([]byte("\ufeff" + `{"language_id": 50, "source_code": "x", ` + attributes + "}"))
		_, faults := rules.Read(given, false)
		got := ""
		for name, texts := range faults {
			got += name + ": " + strings.Join(texts, "; ")
		}
		if err != nil || got != want {
			t.Errorf("%.80s: got %q, %v; want %q", attributes, got, err, want)
		}
	}
}

func TestBase64ComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "data")
		for _, encoded := range [][]byte{encode64(data), base64.RawURLEncoding.AppendEncode(nil, data)} {
			if got, err := decode64(encoded); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("%q gives %v, %v", encoded, got, err)
			}
		}
	})
}

// FuzzRead holds that what is accepted is within its bounds, and is accepted again as it is written.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"language_id": "50", "source_code": "eA==", "stdin": "", "compiler_options": "-D'a b'", "cpu_time_limit": 1e-3, "stack_limit": 9.5}`))
	f.Add([]byte(`{"language_id": 89, "additional_files": "UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA=="}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = BatchFromJSON(body)
		_, _ = FromForm(body)
		given, _ := FromJSON(body)
		request, faults := rules.Read(given, true)
		if faults != nil {
			return
		}
		for name, value := range request.Limits {
			if ok := value >= limits[name].least && value <= limits[name].most; !ok {
				t.Fatalf("%s is %v", name, value)
			}
		}
		written, err := Format{allFields, true}.Append(nil, &Submission{Request: *request, Result: Result{Status: InQueue}})
		if err != nil || !json.Valid(written) {
			t.Fatalf("%s: %v", written, err)
		}
		given, _ = FromJSON(written)
		if again, faults := rules.Read(given, true); faults != nil || again.Program() != request.Program() {
			t.Fatalf("%s is read differently: %v", written, faults)
		}
	})
}
