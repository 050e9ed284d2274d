package collect_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"gavel/judge/collect"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/web/servertest"
)

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return dir
}

func read(at string, layout collect.Layout) (*collect.Round, error) {
	tasks := []collect.Task{{Name: "sum", Problem: &problem.Problem{}}}
	return collect.Read(at, tasks, layout, []*language.Language{{Extensions: []string{".cpp"}}, {Extensions: []string{".py"}}})
}

func empty(names string) map[string]string {
	files := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		files[name] = "x"
	}
	return files
}

func TestContestantsAreFoundInsideWrappingFolders(t *testing.T) {
	for files, want := range map[string]string{
		"ann/sum.cpp bo/notes.txt":                                    "ann bo",
		"ann/sum/sum.cpp":                                             "ann",
		"day1/all/ann/sum/sum.cpp day1/all/bo/x/sum.cpp":              "ann bo",
		"day1/sum.cpp day1/ann/sum.cpp":                               "ann",
		"r/data/sum/sum.cpp r/source/ann/sum.cpp r/source/bo/sum.cpp": "ann bo",
		"all/east/ann/sum.cpp all/west/ann/sum.cpp":                   "east/ann west/ann",
		"ann/sum.cpp __MACOSX/ann/._sum.cpp":                          "ann",
	} {
		round, err := read(write(t, empty(files)), "")
		if err != nil {
			t.Fatal(files, err)
		}
		var names []string
		for _, c := range round.Contestants {
			names = append(names, c.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s holds %q, want %q", files, got, want)
		}
	}
	if _, err := read(write(t, empty("ann/add.cpp")), ""); err == nil || !strings.Contains(err.Error(), "NAME/sum.cpp") {
		t.Errorf("a round for other problems gives %v", err)
	}
}

func TestAMissedSourceHasItsReason(t *testing.T) {
	for _, c := range []struct {
		layout      collect.Layout
		files, want string
	}{
		{"", "b/sum.cpp b/sum.exe b/sum.in", ""},
		{"", "b/sum.py b/sum.cpp", "sum.cpp was judged, not sum.py"},
		{"", "b/Sum.cpp", "wrong letter case: Sum.cpp"},
		{"", "b/SUM/sum.cpp", "wrong letter case: SUM/sum.cpp"},
		{"", "b/b/sum/sum.cpp", "wrong folder: b/sum/sum.cpp"},
		{collect.Subfolders, "b/sum.cpp", "wrong folder: sum.cpp"},
		{collect.Flat, "b/sum/sum.cpp", "wrong folder: sum/sum.cpp"},
		{"", "b/sum.cpp.txt", "misnamed file: sum.cpp.txt"},
		{"", "b/sum.cpp.cpp", "misnamed file: sum.cpp.cpp"},
		{"", "b/sum/main.cpp", "misnamed file: sum/main.cpp"},
		{"", "b/sum.pas", "no installed language has this extension: sum.pas"},
		{"", "b/smu.cpp", "no source has the problem's name: smu.cpp"},
		{"", "b/sum.exe", "no source has the problem's name"},
	} {
		round, err := read(write(t, empty("a/sum.cpp "+c.files)), c.layout)
		if err != nil {
			t.Fatal(c.files, err)
		}
		if got := round.Contestants[1].Entries[0].Remark(); got != c.want {
			t.Errorf("%s gives %q, want %q", c.files, got, c.want)
		}
	}
}

func TestTheCommandJudgesAZipFromChineseWindows(t *testing.T) {
	const right = "read a b < sum.in; echo $((a + b)) > sum.out"
	dir := write(t, map[string]string{"data/sum/1.in": "1 2\n", "data/sum/1.out": "3\n", "data/sum/2.in": "2 2\n", "data/sum/2.out": "4\n"})
	file, err := os.Create(filepath.Join(dir, "round.zip"))
	if err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(file)
	for name, code := range map[string]string{
		`张三\sum\sum.sh`: right, `李四\sum.sh`: right, `half\sum.sh`: "echo 3 > sum.out", `stdio\sum.sh`: "read a b; echo $((a + b))",
		`wrong\sum.sh`: "cat sum.in > sum.out", `typo\sum.c`: "int main() { retrun 0; }", `blank\sum.sh`: "\r\n",
	} {
		name, _ = simplifiedchinese.GBK.NewEncoder().String(`第一试\` + name)
		entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name, NonUTF8: true})
		fmt.Fprint(entry, code)
	}
	if archive.Close() != nil || file.Close() != nil {
		t.Fatal("cannot write the zip")
	}
	command := exec.Command(servertest.Binary(t), "collect", "round.zip", "data/sum", "--json", "-o", "results.csv")
	command.Dir, command.Stderr = dir, t.Output()
	out, err := command.Output()
	var round collect.Round
	if err != nil || json.Unmarshal(out, &round) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var got []string
	for _, c := range round.Contestants {
		got = append(got, fmt.Sprint(c.Rank, " ", c.Name, " ", c.Total, " ", c.Entries[0].Reason))
	}
	want := []string{"1 张三 100 ", "1 李四 100 ", "3 half 50 ", "4 blank 0 refused", "4 stdio 0 no_file_io", "4 typo 0 compile_error", "4 wrong 0 failed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if saved, _ := os.ReadFile(filepath.Join(dir, "results.csv")); !strings.Contains(string(saved), "4,stdio,0,0,missing file I/O: the code never names sum.in") {
		t.Errorf("the CSV file is\n%s", saved)
	}
}
