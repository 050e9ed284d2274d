package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"gavel/web/servertest"
	"gavel/web/service/contests"
	"gavel/web/sheet"
)

// rosterOf writes each team as its id, name, organisation, categories, seat and logins.
func rosterOf(s *servertest.Server, path string) string {
	var roster contests.ContestRoster
	s.Admin.Get(path + "/teams").Want(http.StatusOK).Decode(&roster)
	var lines []string
	for _, t := range roster.Teams {
		line := fmt.Sprintf("%s|%s|%s|%s|%s", t.ID, t.Name, t.Organization, strings.Join(t.Categories, "+"), t.Seat)
		for _, account := range t.Accounts {
			line += "|" + account.Name
		}
		lines = append(lines, line+map[bool]string{true: " (hidden)"}[t.Hidden])
	}
	for _, member := range roster.Staff {
		lines = append(lines, member.Name+" as "+string(member.Role))
	}
	return strings.Join(lines, "\n")
}

func TestAnOldContestFileOpensNoProblem(t *testing.T) {
	s, _ := start(t, unlimited)
	s.AddProblem("secret", map[string]string{"1.in": "1 2\n", "1.out": "3\n"})
	s.Admin.Do(patch, "/api/v1/problems/secret", object{"published": false}).Want(http.StatusOK)
	const file = "name: Cup\nstart_time: 2023-01-01T12:00:00Z\nduration: 5:00:00\npublic: true\nproblems: [{id: secret, time_limit: 2.5}, {id: sum, time_limit: 1.0}]"
	report := s.Admin.Do(post, contestsPath+"/import", []byte(file)).Want(http.StatusCreated, "has passed", "gives secret a time limit of 2.5s, but the problem's own 1s holds")
	lacks(t, report, "gives sum")
	s.Admin.Do(post, contestsPath+"/1/import", []byte(file)).Want(http.StatusOK, "has passed")
	s.Admin.Get(contestsPath+"/1").Want(http.StatusOK, `"phase":"before"`)
	s.NewUser("stranger", "student").Get("/api/v1/problems/secret").Want(http.StatusNotFound)
}

func TestAContestComesFromTheICPCFiles(t *testing.T) {
	s, _ := start(t, unlimited)
	s.AddProblem("flawed", map[string]string{
		"problem.yaml": "name: Flawed\n", ".timelimit": "2", "data/secret/1.in": "1 2\n", "data/secret/1.ans": "3\n",
		"submissions/accepted/good.py": adder, "submissions/accepted/bad.py": misadder,
	})
	files := map[string]string{
		"nwerc/contest.yaml":       "\ufeffname: Regional\r\nstart-time: 2199-03-01T09:00:00+01\r\nduration: 5:00:00\r\nscoreboard-freeze-length: 1:00:00\r\npenalty_time: 10\r\n",
		"nwerc/problems.yaml":      "- {id: flawed, label: B, ordinal: 2}\n- {id: sum, label: A, ordinal: 1, rgb: '#f00', color: red}\n",
		"nwerc/groups.json":        `[{"id": 3, "name": "Students"}, {"id": "j", "name": "Jury", "hidden": true}]`,
		"nwerc/Organizations.JSON": `[{"id": "u", "name": "UU", "formal_name": "Utrecht \/ NL"}]`,
		"nwerc/teams.json": `[{"id": "007", "name": "Bond \ud83d\ude00", "group_ids": [3], "organization_id": "u", "location": {"description": "A1"}},
			{"id": "8", "name": " Testers\n", "group_ids": ["j"], "location": null}]`,
		"nwerc/accounts.yaml":    "- {username: bond, password: 0012, type: team, team_id: 007}\n- {username: m, type: judge}\n- {username: admin, password: x, type: admin}\n",
		"nwerc/sum/problem.yaml": "name: not read",
	}
	good := files["nwerc/accounts.yaml"]
	files["nwerc/accounts.yaml"] += "- {username: q, type: team, team_id: 9}\n"
	s.Admin.Do(post, contestsPath+"/import", servertest.Zip(t, files)).Want(http.StatusUnprocessableEntity, "accounts.yaml, entry 4", `no team \"9\"`)
	s.Admin.Get(contestsPath).Want(http.StatusOK, `"total":0`)
	lacks(t, s.Admin.Get("/api/v1/users"), "bond")

	files["nwerc/accounts.yaml"] = good
	var report contests.ContestImport
	s.Admin.Do(post, contestsPath+"/import", servertest.Zip(t, files)).Want(http.StatusCreated, "admin is an admin").Decode(&report)
	path := fmt.Sprint(contestsPath, "/", report.Contest)
	s.Admin.Get(path+"/settings").Want(http.StatusOK, `"start":"2199-03-01T09:00:00+01:00"`, `"freeze":"1:00:00.000"`, `"penalty_minutes":10`, `"lockdown":true`, `[{"id":"sum","label":"A"`)
	equal(t, "roster", rosterOf(s, path), "007|Bond 😀|Utrecht / NL|Students|A1|bond\n8|Testers||Jury| (hidden)\nm as jury")
	s.WithPassword("bond", "0012").Get(path).Want(http.StatusOK, `"role":"team"`)
	s.WithPassword("admin", servertest.AdminPassword).Get(path).Want(http.StatusOK)

	s.Admin.Do(post, path+"/import", []byte("languages: [{id: c, flags: -fno-such-flag}, {id: cpp, flags: -O0 -DX}, {id: python}]")).Want(http.StatusOK)
	servertest.Eventually(t, "the solutions are checked", func() bool { return !bytes.Contains(s.Admin.Get(path+"/checklist").Body, []byte("checking")) })
	s.Admin.Get(path+"/checklist").Want(http.StatusOK, `"ready":false`, `"code":"no_account","blocking":true,"subject":"Testers"`,
		`"code":"solution_fails","blocking":true,"subject":"B"`, "bad.py: WA", `"code":"no_solution"`, `"code":"published"`,
		`"code":"flags_fail","blocking":true,"subject":"C"`, "no-such-flag")
	lacks(t, s.Admin.Get(path+"/checklist"), "C++")

	s.Admin.Do(post, path+"/import", []byte("File_Version\t2\r\n21\t555\t3\t\"Quoted\" name\tMIT\tMIT\tUSA\tx\r\n")).Want(http.StatusOK)
	s.Admin.Do(post, path+"/import", []byte("accounts\t1\nteam\tT\tteam021\tpw\nballoon\tB\tb1\tpw\n")).Want(http.StatusOK)
	s.Admin.Do(post, path+"/passwords", nil).Want(http.StatusOK).Decode(&report)
	equal(t, "slips", len(report.Slips()), 3)
	equal(t, "roster", rosterOf(s, path),
		"007|Bond 😀|Utrecht / NL|Students|A1|bond\n8|Testers||Jury||team008 (hidden)\n21|\"Quoted\" name|MIT|Students||team021\nm as jury\nb1 as balloon")
	s.WithPassword("bond", "0012").Get(path).Want(http.StatusUnauthorized)
	s.WithPassword("bond", report.Accounts[0].Password).Get(path).Want(http.StatusOK)
	s.Admin.Do(post, path+"/passwords?name=M", nil).Want(http.StatusOK).Decode(&report)
	s.WithPassword("m", report.Accounts[0].Password).Get(path).Want(http.StatusOK, `"role":"jury"`)
}

func TestTeamsComeFromASpreadsheet(t *testing.T) {
	s, _ := start(t, unlimited)
	teacher := s.NewUser("teacher", "teacher")
	teacher.Do(post, contestsPath, object{"name": "校赛", "length": "3:00"}).Want(http.StatusCreated)
	const path, want = contestsPath + "/1", "1|星辰大海|北京第一中学|正式+女队|01|team001\n2|乘风破浪|上海实验学校|打星|02|team002"
	table := "2030年校赛报名表\r\n\r\n队名,学校,组别,座位号\r\n星辰大海,北京第一中学,正式;女队,01\r\n乘风破浪,上海实验学校,打星,02\r\n"
	gbk, err := simplifiedchinese.GBK.NewEncoder().Bytes([]byte(table))
	check(t, err)
	lacks(t, teacher.Do(post, path+"/import?dry_run=true", gbk).Want(http.StatusOK, "星辰大海", `"sets_password":true`), `"password"`)
	equal(t, "after a dry run", rosterOf(s, path), "")
	teacher.Do(post, path+"/import", gbk).Want(http.StatusOK, `"password"`)
	equal(t, "roster", rosterOf(s, path), want)

	var workbook bytes.Buffer
	check(t, sheet.Write(&workbook, sheet.XLSX, [][]any{{"Team name", "School", "Seat"}, {"星辰大海", "北京第一中学", "07"}}))
	lacks(t, teacher.Do(post, path+"/import", workbook.Bytes()).Want(http.StatusOK), `"password"`, `"new":true`)
	for table, cause := range map[string]string{
		"team\nsame\nsame\n":                              "earlier row",
		"team,login\na,x1\nb,X1\n":                        "row 3",
		"team,ip\na,10.0.0\n":                             "IPv4",
		"team,login,password\na,ada,mine\n":               "someone else",
		"name,login,password,role\na,teacher,mine,jury\n": "someone else",
		"name,login,role\na,b,king\n":                     "king",
		`[{"username": ["a"]}]`:                           "JSON",
		"1,2,3\n":                                         "headings",
		"- id: 1\n  name: [\n":                            "YAML",
	} {
		reply := teacher.Do(post, path+"/import", []byte(table))
		if reply.Status < 400 || reply.Status >= 500 || !strings.Contains(strings.ToLower(string(reply.Body)), strings.ToLower(cause)) {
			t.Errorf("%q: got %d %s, want a refusal about %s", table, reply.Status, reply.Body, cause)
		}
	}
	equal(t, "roster", rosterOf(s, path), strings.Replace(want, "|01|", "|07|", 1))
}
