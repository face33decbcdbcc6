// SPDX-License-Identifier: MIT
shader_type spatial;
render_mode cull_disabled;

uniform float frame;
uniform sampler2D poses : filter_nearest;
uniform sampler2D place : filter_nearest;
uniform sampler2D turn : filter_nearest;
uniform sampler2D size : filter_nearest;
uniform sampler2D color : filter_nearest;
uniform sampler2D pose : filter_nearest;
// Of each track: every, rows and columns.
uniform ivec3 place_shape;
uniform ivec3 turn_shape;
uniform ivec3 size_shape;
uniform ivec3 color_shape;
uniform ivec3 pose_shape;
uniform int first_column;
uniform int first_texel;
uniform int vertices;
uniform vec3 low;
uniform vec3 high;
uniform vec3 lead;

uniform vec3 base_color;
uniform vec3 emission;
uniform sampler2D base_picture : source_color, hint_default_white;
uniform sampler2D emission_picture : source_color, hint_default_white;
uniform float tint;
uniform float glow;
uniform float roughness;
uniform float metallic;
uniform float cutoff;

varying vec3 unit_color;

vec4 texel(sampler2D values, int at) {
	int width = textureSize(values, 0).x;
	return texelFetch(values, ivec2(at % width, at / width), 0);
}

vec4 row(sampler2D values, ivec3 shape, int at, int column) {
	return texel(values, min(at, shape.y - 1) * shape.z + min(column, shape.z - 1));
}

vec4 track(sampler2D values, ivec3 shape, float now, int column) {
	float at = now / float(shape.x);
	return mix(row(values, shape, int(at), column), row(values, shape, int(at) + 1, column), fract(at));
}

vec3 turned(vec4 by, vec3 way) {
	return way + 2.0 * cross(by.xyz, cross(by.xyz, way) + by.w * way);
}

void posed(vec4 act, int index, out vec3 point, out vec3 normal) {
	int at = first_texel + 2 * (int(act.x + 256.0 * act.y) * vertices + index);
	vec4 a = round(texel(poses, at) * 255.0);
	vec4 b = round(texel(poses, at + 1) * 255.0);
	point = mix(low, high, (vec3(a.x, a.z, b.x) + 256.0 * vec3(a.y, a.w, b.y)) / 65535.0);
	normal = vec3(b.zw / 127.5 - 1.0, 0.0);
	normal.z = 1.0 - abs(normal.x) - abs(normal.y);
	normal.xy -= sign(normal.xy) * max(-normal.z, 0.0);
}

// The Compatibility renderer wants its colors as sRGB.
vec3 shown(vec3 linear) {
	vec3 bright = 1.055 * pow(max(linear, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055;
	return OUTPUT_IS_SRGB ? mix(bright, 12.92 * linear, lessThan(linear, vec3(0.0031308))) : linear;
}

vec3 seen(vec3 texel_color) {
	vec3 bright = pow((texel_color + 0.055) / 1.055, vec3(2.4));
	vec3 linear = mix(bright, texel_color / 12.92, lessThan(texel_color, vec3(0.04045)));
	return OUTPUT_IS_SRGB ? linear : texel_color;
}

void vertex() {
	int column = first_column + INSTANCE_ID;
	vec4 before = round(row(pose, pose_shape, int(frame), column) * 255.0);
	vec4 after = round(row(pose, pose_shape, int(frame) + 1, column) * 255.0);
	// A birth or a death is a step. Until then, a unit goes on as it did.
	float share = before.w == after.w ? fract(frame) : 0.0;
	int earlier = max(int(frame) - 1, 0);
	earlier = round(row(pose, pose_shape, earlier, column).w * 255.0) == before.w ? earlier : int(frame);
	float now = before.w == after.w ? frame : floor(frame);
	vec3 point_before, point_after, normal_before, normal_after;
	posed(before, VERTEX_ID, point_before, normal_before);
	posed(after, VERTEX_ID, point_after, normal_after);
	vec4 by = normalize(track(turn, turn_shape, now, column));
	vec3 scale = track(size, size_shape, now, column).xyz;
	vec3 point = mix(point_before, point_after, share) * scale;
	point += lead * (mix(before.z, after.z, share) / 127.0 - 1.0);
	vec3 at = track(place, place_shape, now, column).xyz;
	at += (at - row(place, place_shape, earlier, column).xyz) * (frame - now);
	VERTEX = turned(by, point) + at;
	NORMAL = normalize(turned(by, mix(normal_before, normal_after, share) * scale.yzx * scale.zxy));
	unit_color = track(color, color_shape, now, column).rgb;
}

void fragment() {
	vec4 picture = texture(base_picture, UV);
	if (picture.a < cutoff) {
		discard;
	}
	ALBEDO = shown(base_color * seen(picture.rgb) * COLOR.rgb * mix(vec3(1.0), unit_color, tint));
	EMISSION = shown(emission * seen(texture(emission_picture, UV).rgb) + glow * unit_color);
	ROUGHNESS = roughness;
	METALLIC = metallic;
}
