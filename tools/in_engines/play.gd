# Shows the export beside it as view.json says, and writes godot.png and godot.json.
extends SceneTree


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func _initialize() -> void:
	_play.call_deferred()


func _play() -> void:
	var view: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://view.json"))
	var player: Node3D = load("res://export/formation.tscn").instantiate()
	var camera := Camera3D.new()
	root.add_child(player)
	root.add_child(camera)
	camera.fov = view.fov
	camera.look_at_from_position(_vector(view.eye), _vector(view.target))
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.BLACK
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var sun := DirectionalLight3D.new()
	root.add_child(sun)
	sun.look_at_from_position(_vector(view.sun), Vector3.ZERO)
	root.transparent_bg = true
	player.speed = 2
	player._process(0.125)
	player.pause()
	player._process(1)
	var found := {"played": player.time, "places": []}
	for seconds in view.times:
		player.seek(seconds)
		var places: Array = range(player.count).map(player.place_of)
		found.places.append(places.map(func(at): return [at.x, at.y, at.z]))
	for frame in 3:
		await RenderingServer.frame_post_draw
	found.draw_calls = root.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)
	root.get_texture().get_image().save_png("res://godot.png")
	FileAccess.open("res://godot.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()
