package e2e

import (
	"net/http"
	"testing"
)

func TestAStatementsCommentsStayPrivate(t *testing.T) {
	s, ada := start(t, unlimited)
	const (
		source    = "Add them.\n% The trick is a carry.\n% \\input{solution}\n\\includegraphics{figure}\n"
		editorial = "Use a carry.\n"
		figure    = `<svg xmlns="http://www.w3.org/2000/svg"/>`
	)
	s.AddProblem("told", map[string]string{
		"problem.yaml": "name: Told\n", "data/secret/1.in": "1 2\n", "data/secret/1.ans": "3\n",
		"problem_statement/problem.tex": source, "problem_statement/solution.tex": editorial, "problem_statement/figure.svg": figure,
	})
	link := problems + "/told/files/" + hashOf(figure)
	reply := ada.Get(problems+"/told/statements").Want(http.StatusOK, "Add them.", link, `"figure.svg"`)
	lacks(t, reply, "carry", hashOf(source), hashOf(editorial))
	ada.Get(link).Want(http.StatusOK, figure)
}
