package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gavel/web/servertest"
)

// commandLines run in this order. {10} is that number times the scale.
var commandLines = []string{
	"version", "config", "manual", "completion bash", "status", "doctor sandbox disk", "reset-password cat",
	"run a.c", "judge big.zip a.c", "verify big.zip", "stress gen.c a.c a.c --rounds {10}", "collect class.zip big.zip", "standings feed",
	"import big.zip --publish", "export big out.zip", "backup backup.zip", "check", "check backup.zip", "restore backup.zip --data restored", "reclaim",
	"login", "test big a.c", "submit big a.c", "logout",
}

// untimedCommands change the machine, or take as long as they are told to.
var untimedCommands = []string{"install", "uninstall", "drill"}

const cAdder = "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }"

// commandFiles writes what commandLines read.
func (w *world) commandFiles(scale int) (dir string) {
	big := map[string]string{"problem.yaml": "name: Big\n", ".timelimit": "2", "submissions/accepted/a.c": cAdder, "data/sample/1.in": "1 2", "data/sample/1.ans": "3"}
	class := map[string]string{}
	for i := range usualTests * scale {
		big[fmt.Sprint("data/secret/", i, ".in")] = fmt.Sprint(i, " 1\n", strings.Repeat(fmt.Sprintln(i), 10_000))
		big[fmt.Sprint("data/secret/", i, ".ans")] = fmt.Sprint(i + 1)
	}
	for i := range 3 {
		class[fmt.Sprint("pupil", i, "/big.c")] = cAdder
	}
	dir = w.t.TempDir()
	for name, content := range map[string][]byte{
		"a.c": []byte(cAdder), "gen.c": []byte("#include <stdio.h>\nint main(int n, char **v) { printf(\"%s 1\", v[1]); }"),
		"big.zip": servertest.Zip(w.t, big), "class.zip": servertest.Zip(w.t, class),
		"feed": w.Admin.Get(w.fill(contestsPath + "/{contests}/feed")).Want(http.StatusOK).Body,
	} {
		check(w.t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return dir
}

// timeCommands starts the server. A command's cost includes the server's share, and its floor is `gavel version`.
func (w *world) timeCommands(scale int) map[string]cost {
	w.Start()
	w.WaitReady()
	spent := map[string]float64{"serve": w.serverClock()}
	spent["a rejudge"] = w.serverCPU(func() {
		awaitText(w.t, w.Admin, "/api/v1/jobs/"+w.create("admin", problems+"/p400/rejudge", nil), fmt.Sprint(`"done":`, usualRejudged*scale))
	})
	dir := w.commandFiles(scale)
	run := func(line string) (output []byte) {
		command := w.Command(strings.Fields(strings.ReplaceAll(line, "{10}", fmt.Sprint(10*scale)))...)
		command.Dir, command.Stdin = dir, strings.NewReader("1 2")
		command.Env = append(command.Env, "XDG_CONFIG_HOME="+dir, "GAVEL_SERVER="+w.URL)
		if line == "login" {
			command.Env = append(command.Env, "GAVEL_USER=admin", "GAVEL_PASSWORD="+servertest.AdminPassword)
		}
		var err error
		spent[line] = w.serverCPU(func() { output, err = command.CombinedOutput() })
		if err != nil {
			w.t.Errorf("gavel %s: %v\n%.1000s", line, err, output)
		}
		spent[line] += (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds() * 1000
		return output
	}
	named := append([]string{"serve"}, untimedCommands...)
	for _, line := range commandLines {
		run(line)
		named = append(named, strings.Fields(line)[0])
	}
	listed := regexp.MustCompile(`(?m)^  ([a-z][\w-]+)  `).FindAllSubmatch(run("--help"), -1)
	equal(w.t, "the help lists commands", len(listed) > 0, true)
	for _, command := range listed {
		if !slices.Contains(named, string(command[1])) {
			w.t.Errorf("gavel %s is not timed", command[1])
		}
	}
	costs := map[string]cost{}
	for line, ms := range spent {
		costs[line] = cost{ms, spent["version"]}
	}
	return costs
}
