package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
	"gavel/web/service"
	"gavel/web/service/school"
)

const (
	starterCode = `import sys
def read_numbers(stream):
    words = [word for line in stream for word in line.split() if word != ""]
    return [int(word.strip(), 10) for word in words if not word.startswith("#")]
numbers = read_numbers(sys.stdin)
`
	ownCode = `def digits(number):
    return [int(ch) for ch in reversed(str(abs(number)))] + [0] * 20
def add(left, right):
    carry, total = 0, 0
    for place, (x, y) in enumerate(zip(digits(left), digits(right))):
        carry, digit = divmod(x + y + carry, 10)
        total += digit * 10 ** place
    return total
print(add(numbers[0], numbers[1]))
`
)

func awaitSimilarity(t testing.TB, c *servertest.Client, path string) (found school.Similarity) {
	t.Helper()
	servertest.Eventually(t, "the search is done", func() bool {
		c.Get(path).Want(http.StatusOK).Decode(&found)
		return found.Status == service.JobDone
	})
	return found
}

func TestACopyIsFoundAcrossClasses(t *testing.T) {
	s, teacher := startSchool(t)
	teacher.Do(post, "/api/v1/courses", object{"name": "7B"}).Want(http.StatusCreated)
	sendRoster(teacher, "?course=1", "login\nann\nben\ncat")
	sendRoster(teacher, "?course=2", "login\ndan")
	s.Admin.Do(patch, problems+"/sum/draft", object{"starters": object{"python": starterCode}}).Want(http.StatusOK)
	teacher.Do(post, "/api/v1/assignments", object{"title": "Week 1", "problems": []object{{"id": "sum"}}, "classes": []object{
		{"course": 1, "deadline": in(48 * time.Hour)}, {"course": 2, "deadline": in(48 * time.Hour)},
	}}).Want(http.StatusCreated)
	handIn := func(name, code string) {
		pupil := s.Admin.TokenFor(name)
		pupil.Wait(pupil.Submit("sum", "python", starterCode+code))
	}
	handIn("ann", ownCode)
	handIn("ben", "print(sum(numbers))")
	handIn("cat", "print(sum(numbers))")
	handIn("dan", "# all my own <work>\n"+strings.NewReplacer("carry", "c", "digits", "split_up", "total", "answer").Replace(ownCode))
	handIn("dan", "print(0) # to cover the tracks")

	const path = "/api/v1/assignments/1/similarity"
	teacher.Do(post, path, nil).Want(http.StatusAccepted)
	found := awaitSimilarity(t, teacher, path)
	equal(t, "compared and found", fmt.Sprint(found.Compared, found.Total), "4 1")
	pair := found.Pairs[0]
	equal(t, "the pair", fmt.Sprintln(pair.Sides[0].User, pair.Sides[1].User, pair.Sides[1].Course, pair.Score), "ann dan 7B 1\n")
	teacher.Get("/assignments/1/similarity/1").Want(http.StatusOK, `class="line marked"`, "my own &lt;work&gt;")

	// A teacher of one class sees nothing of the other's.
	s.NewUser("helper", "teacher")
	teacher.Do(patch, "/api/v1/courses/1", object{"teachers": []string{"teacher", "helper"}}).Want(http.StatusOK)
	helper := s.Admin.TokenFor("helper")
	helper.Get(path).Want(http.StatusOK, `"total":0`)
	helper.Get(path + "/1").Want(http.StatusNotFound)
}
