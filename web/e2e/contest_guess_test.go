package e2e

import (
	"net/http"
	"testing"
)

func TestAContestTriesItsVersionsOnASourceThatNamesNone(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	const cpp20 = "extern \"C\" int scanf(const char*, ...), printf(const char*, ...);\nconsteval int zero() { return 0; }\n" +
		`int main() { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b + zero()); }`
	verdictOf := func(language string) string {
		sent := object{"problem": "A", "language": language, "files": []object{{"name": "a.cpp", "content": cpp20}}}
		id := r.red.Do(post, r.path+"/submissions", sent).Want(http.StatusAccepted).Submission().ID
		return string(r.red.Wait(id).Verdict)
	}
	equal(t, "with no language", verdictOf(""), "AC")
	r.Anonymous().Get("/api/contests/1/submissions").Want(http.StatusOK, `"language_id":"cpp"`) // as it was on arrival
	equal(t, "as C++17", verdictOf("cpp"), "CE")
	r.change(object{"languages": []object{{"id": "cpp"}, {"id": "python"}}})
	equal(t, "where the contest has no C++20", verdictOf(""), "CE")
}
