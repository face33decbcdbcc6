# SPDX-License-Identifier: MIT
## Plays a formation that Muster has exported instanced, with one draw call for each material.
extends Node3D

## The export's folder. Empty is the one that this script is in.
@export_dir var folder := ""
@export var playing := true
## 1 is as it was made. Below 0 it plays backward.
@export var speed := 1.0

## In seconds.
var time := 0.0
var duration := 0.0
var count := 0

const FORMATS := {
	"float32": [Image.FORMAT_RGBAF, 16],
	"float16": [Image.FORMAT_RGBAH, 8],
	"uint8": [Image.FORMAT_RGBA8, 4],
}

var _file: Dictionary
var _units: PackedByteArray
var _columns := {}
var _materials: Array[ShaderMaterial] = []


func _ready() -> void:
	var here: String = get_script().resource_path.get_base_dir()
	folder = folder if folder else here
	_file = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("formation.json")))
	assert(_file.version == 1, "This export needs another version of the player")
	duration = _file.duration
	count = int(_file.count)
	_units = _bytes("units.bin")
	var shared := {"poses": _texture(_bytes("poses.bin"), _file.poses)}
	for track in _file.tracks:
		var own: Dictionary = _file.tracks[track]
		shared[track] = _texture(_units, own)
		shared[track + "_shape"] = Vector3i(int(own.every), int(own.rows), int(own.columns))
	var shader: Shader = load(here.path_join("muster_player.gdshader"))
	var meshes := _bytes("model.bin")
	for model in _file.models:
		_add_model(model, meshes, shader, shared)
	seek(time)


func _process(delta: float) -> void:
	if playing:
		seek(time + delta * speed)


func play() -> void:
	playing = true


func pause() -> void:
	playing = false


func seek(seconds: float) -> void:
	time = fposmod(seconds, duration) if _file.get("loop") else seconds
	time = clampf(time, 0, duration) if _file else time
	for material in _materials:
		material.set_shader_parameter("frame", _frame())


## Where a unit now is, in this node's own space.
func place_of(unit: int) -> Vector3:
	var frame := _frame()
	var whole := int(frame)
	var lives := [-1, 0, 1].map(func(on): return _units[_byte("pose", whole + on, unit) + 3])
	if lives[2] != lives[1]:
		return _place(whole, unit).lerp(_place(whole - int(lives[0] == lives[1]), unit), whole - frame)
	var at: float = frame / _file.tracks.place.every
	return _place(int(at), unit).lerp(_place(int(at) + 1, unit), at - int(at))


func _frame() -> float:
	return time / duration * (_file.frames - 1) if duration else 0.0


func _byte(track: String, row: int, unit: int) -> int:
	var own: Dictionary = _file.tracks[track]
	var texel := clampi(row, 0, own.rows - 1) * int(own.columns) + mini(_columns[unit], own.columns - 1)
	return int(own.offset) + texel * FORMATS[own.type][1]


func _place(row: int, unit: int) -> Vector3:
	var at := _byte("place", row, unit)
	return _vector(_units.slice(at, at + 12).to_float32_array())


func _bytes(file: String) -> PackedByteArray:
	return FileAccess.get_file_as_bytes(folder.path_join(file))


func _vector(values) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func _texture(bytes: PackedByteArray, own: Dictionary) -> ImageTexture:
	var format: Array = FORMATS[own.type]
	var data := bytes.slice(own.offset, own.offset + own.width * own.height * format[1])
	var image := Image.create_from_data(own.width, own.height, false, format[0], data)
	return ImageTexture.create_from_image(image)


func _picture(file: String) -> Texture2D:
	if ResourceLoader.exists(folder.path_join(file)):
		return load(folder.path_join(file))
	var image := Image.load_from_file(folder.path_join(file))
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


func _add_model(model: Dictionary, bytes: PackedByteArray, shader: Shader, shared: Dictionary):
	var mesh := ArrayMesh.new()
	for surface in model.surfaces:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, _arrays(surface, bytes))
		var own: Dictionary = surface.material
		var values := shared.merged({
			"first_column": int(model.first_column),
			"first_texel": int(model.first_texel + 2 * surface.first_vertex),
			"vertices": int(model.vertices),
			"low": _vector(model.low),
			"high": _vector(model.high),
			"lead": _vector(model.lead),
			"base_color": _vector(own.color),
			"emission": _vector(own.emission),
			"base_picture": _picture(own.picture) if own.picture else null,
			"emission_picture": _picture(own.emission_picture) if own.emission_picture else null,
		})
		for setting in ["tint", "glow", "roughness", "metallic", "cutoff"]:
			values[setting] = float(own[setting])
		var material := ShaderMaterial.new()
		material.shader = shader
		for setting in values:
			material.set_shader_parameter(setting, values[setting])
		mesh.surface_set_material(mesh.get_surface_count() - 1, material)
		_materials.append(material)
	var drawn := MultiMeshInstance3D.new()
	drawn.multimesh = MultiMesh.new()
	drawn.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	drawn.multimesh.mesh = mesh
	drawn.multimesh.instance_count = model.units.size()
	drawn.custom_aabb = AABB(_vector(_file.low), _vector(_file.high) - _vector(_file.low))
	for at in model.units.size():
		drawn.multimesh.set_instance_transform(at, Transform3D.IDENTITY)
		_columns[int(model.units[at])] = int(model.first_column) + at
	add_child(drawn)


func _arrays(surface: Dictionary, bytes: PackedByteArray) -> Array:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	var numbers := bytes.slice(surface.uvs, surface.uvs + 8 * surface.vertices).to_float32_array()
	var tints := bytes.slice(surface.colors, surface.colors + 16 * surface.vertices).to_float32_array()
	var places := PackedVector3Array()
	var normals := PackedVector3Array()
	var uvs := PackedVector2Array()
	var colors := PackedColorArray()
	for at in int(surface.vertices):
		places.append(Vector3.ZERO)
		normals.append(Vector3.UP)
		uvs.append(Vector2(numbers[2 * at], numbers[2 * at + 1]))
		colors.append(Color(tints[4 * at], tints[4 * at + 1], tints[4 * at + 2]))
	var indices := bytes.slice(surface.indices, surface.indices + 12 * surface.triangles)
	arrays[Mesh.ARRAY_INDEX] = indices.to_int32_array()
	# Godot winds triangles clockwise.
	arrays[Mesh.ARRAY_INDEX].reverse()
	arrays[Mesh.ARRAY_VERTEX] = places
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_TEX_UV] = uvs
	arrays[Mesh.ARRAY_COLOR] = colors
	return arrays
