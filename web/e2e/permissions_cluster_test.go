package e2e

func init() {
	permissionTables = append(permissionTables, func(*world) []row { return []row{{route: "GET /api/v1/cluster", who: "admin"}} })
}
