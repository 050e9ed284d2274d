package e2e

import "net/url"

func init() { permissionTables = append(permissionTables, healthRows) }

func healthRows(*world) []row {
	return []row{
		{route: "GET /api/v1/status", who: "admin"},
		{route: "POST /api/v1/doctor", who: "admin", body: object{"checks": []string{"clock"}}, unaudited: true},
		{route: "GET /admin/doctor", who: "admin"},
		{route: "POST /admin/doctor", who: "admin", body: url.Values{"checks": {"clock"}}, unaudited: true},
	}
}
