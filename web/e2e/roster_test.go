package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"gavel/web/servertest"
	"gavel/web/service"
	"gavel/web/service/school"
	"gavel/web/sheet"
)

const importRoster = "/api/v1/users/import"

// startSchool gives a server with a teacher, whose course has the id 1.
func startSchool(t *testing.T) (*servertest.Server, *servertest.Client) {
	t.Helper()
	s, _ := start(t, unlimited)
	teacher := s.NewUser("teacher", "teacher")
	teacher.Do(post, "/api/v1/courses", object{"name": "7A"}).Want(http.StatusCreated)
	return s, teacher
}

func sendRoster(c *servertest.Client, query, table string) (result school.RosterImport) {
	c.Do(post, importRoster+query, []byte(table)).Want(http.StatusOK).Decode(&result)
	return result
}

func describe(r school.RosterImport) string {
	var users []string
	for _, u := range r.Users {
		users = append(users, u.Name+"="+u.DisplayName)
	}
	return strings.Join(users, " ")
}

func numberedRoster(pupils int) string {
	table := []byte("学号,姓名\n")
	for i := range pupils {
		table = fmt.Appendf(table, "%07d,学生%d\n", i, i)
	}
	return string(table)
}

func TestRostersAsTheyAreSaved(t *testing.T) {
	_, teacher := startSchool(t)
	const three = "007=张伟 008=张伟 009=李娜"
	gbk, err := simplifiedchinese.GBK.NewEncoder().String("高一(3)班名单,,\r\n\r\n序号,学号,姓名\r\n1,007,张伟\r\n2,008,张伟\r\n,,\r\n3,009,李  娜\r\n4,,\r\n,合计：3人,\r\n")
	check(t, err)
	var workbook bytes.Buffer
	check(t, sheet.Write(&workbook, sheet.XLSX, [][]any{{"Name", "Student ID"}, {"张伟", "007"}, {"张伟", "008"}, {"李娜", "009"}}))
	for table, want := range map[string]string{
		gbk:               three,
		workbook.String(): three,
		"Last name;First name;Student No.\n张;伟;007\n张;伟;'008\n李;娜;００９\n李;娜;009": three,
		"007 张伟\n008\t张伟\n009 李娜":                           three,
		"张伟，007\n张伟，008\n李娜，009":                            three,
		"姓名\n张伟\n张伟\n李娜":                                    "张伟=张伟 张伟-2=张伟 李娜=李娜",
		"Student number Name\n1 Ann Lee":                    "1=Ann Lee",
		"学号 姓名\n007 张伟\n008 张伟\n009 李娜":                     three,
		"Ann O'Neil\nBo Li":                                 "ann.o.neil=Ann O'Neil bo.li=Bo Li",
		"name,display_name\nann,Ann Lee":                    "ann=Ann Lee",
		"Email,Surname,Given name\nann@school.test,Lee,Ann": "ann@school.test=Ann Lee",
		"用户名,学号,姓名\nann,1,安":                                "ann=安",
	} {
		equal(t, fmt.Sprintf("%.40q", table), describe(sendRoster(teacher, "?dry_run=true", table)), want)
	}
	for table, want := range map[string]string{
		"学号,姓名\n1,甲\n\n2.02301E+11,乙":    "row 4: the spreadsheet has rounded",
		"学号,姓名\n1,甲\n,乙":                 `row 3: \"乙\" has no student number`,
		"学号,姓名\n1,甲\n2,":                 "row 3: \\\"2\\\" has no name",
		"学号,姓名\n1,甲\n1,乙":                "row 3: the login \\\"1\\\" is also in row 2",
		"学号,姓名\n1,甲\n2/3,乙":              "is no login",
		"Matrikel,Vorname\n1,Ann\n2,Ben": "row 1: ",
		"ID,Name\n1,Ann M\xfcller":       "another encoding",
		"1,2,3":                          "no row of headings",
		"学号,姓名":                          "No pupil",
	} {
		teacher.Do(post, importRoster, []byte(table)).Want(http.StatusUnprocessableEntity, want)
	}
	equal(t, "a stated encoding", describe(sendRoster(teacher, "?dry_run=true&encoding=windows-1252", "1,M\xfcller")), "1=Müller")
	teacher.Get("/api/v1/users").Want(http.StatusOK, `"users":[]`)
}

func TestImportingAgainUpdates(t *testing.T) {
	s, teacher := startSchool(t)
	first := sendRoster(teacher, "?course=1", "学号,姓名,密码\n007,张伟,\n008,李那,chosen")
	equal(t, "the chosen password", first.Users[1].Password, "chosen")
	// Excel has dropped the zeros, a name is corrected, and a pupil is new.
	again := sendRoster(teacher, "?course=1", "学号,姓名,密码\n7,张伟,other\n008,李娜,other\n009,王芳,")
	equal(t, "the pupils", describe(again), "007=张伟 008=李娜 009=王芳")
	equal(t, "the changes", fmt.Sprint(again.Count(service.Unchanged), again.Count(service.Updated), len(again.Slips())), "1 1 1")

	s.Kill()
	s.Start()
	s.WithPassword("007", first.Users[0].Password).Get("/api/v1/courses/1").Want(http.StatusOK)
	s.WithPassword("008", "chosen").Get("/api/v1/me").Want(http.StatusOK, "李娜")
	s.WithPassword("009", again.Users[2].Password).Get("/api/v1/courses/1").Want(http.StatusOK)
	s.Admin.Get("/api/v1/users").Want(http.StatusOK, `"total":6`)
}

func TestARosterTakesOverNoAccount(t *testing.T) {
	s, teacher := startSchool(t)
	rival := s.NewUser("rival", "teacher")
	sendRoster(rival, "", "01,Eve")
	for _, login := range []string{"01", "ADMIN", "rival", "ada", "teacher"} {
		teacher.Do(post, importRoster+"?course=1", []byte("login,name,password\nfresh,Fresh,\n"+login+",Mine,taken")).Want(http.StatusUnprocessableEntity, "row 3", "not a pupil of yours")
	}
	rival.Do(post, importRoster+"?course=1", []byte("02,Eve")).Want(http.StatusNotFound)
	equal(t, "with a prefix", describe(sendRoster(teacher, "?course=1&prefix=7a-", "01,Ann")), "7a-01=Ann")

	// Another class of the same teacher, numbered alike, renames nobody.
	teacher.Do(post, "/api/v1/courses", object{"name": "7B"}).Want(http.StatusCreated)
	teacher.Do(post, importRoster+"?course=2", []byte("7a-01,Ben")).Want(http.StatusUnprocessableEntity, "who is not in this course")
}

func TestAnImportInProgress(t *testing.T) {
	s, teacher := startSchool(t)
	s.Admin.Do(patch, "/api/v1/users/ada", object{"password": "secret"}).Want(http.StatusOK)
	const query = "?background=true&key=once"
	started := sendRoster(teacher, query, numberedRoster(5000))
	equal(t, "a repeat", sendRoster(teacher, query, numberedRoster(5000)).ID, started.ID)
	servertest.Eventually(t, "the bar moves", func() bool {
		teacher.Get("/api/v1/rosters/" + started.ID).Want(http.StatusOK).Decode(&started)
		return started.Done > 0
	})
	s.WithPassword("ada", "secret").Get("/api/v1/me").Want(http.StatusOK)
	teacher.Get("/rosters/"+started.ID).Want(http.StatusOK, "<progress", `http-equiv="refresh"`)
	s.Admin.Get("/api/v1/rosters/" + started.ID).Want(http.StatusNotFound)

	s.Stop()
	s.Start()
	s.Admin.Get("/api/v1/users").Want(http.StatusOK, `"total":3`)
}
