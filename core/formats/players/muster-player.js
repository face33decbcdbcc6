// SPDX-License-Identifier: MIT
// Plays a formation that Muster has exported instanced, with one draw call for each material.
import * as THREE from "three";

const TYPES = {
  float32: [Float32Array, THREE.FloatType],
  float16: [Uint16Array, THREE.HalfFloatType],
  uint8: [Uint8Array, THREE.UnsignedByteType],
};

const SHADER = /* glsl */ `
uniform float frame;
uniform highp sampler2D poses, placeTrack, turnTrack, sizeTrack, colorTrack, poseTrack;
// Of each track: every, rows and columns.
uniform ivec3 placeShape, turnShape, sizeShape, colorShape, poseShape;
uniform int firstColumn, firstTexel, vertices;
uniform vec3 low, high, lead;
varying vec3 unitColor;
vec3 unitPoint, unitNormal;

vec4 texel(highp sampler2D values, int at) {
  int width = textureSize(values, 0).x;
  return texelFetch(values, ivec2(at % width, at / width), 0);
}

vec4 row(highp sampler2D values, ivec3 shape, int at) {
  return texel(values, min(at, shape.y - 1) * shape.z + min(firstColumn + gl_InstanceID, shape.z - 1));
}

vec4 track(highp sampler2D values, ivec3 shape, float now) {
  float at = now / float(shape.x);
  return mix(row(values, shape, int(at)), row(values, shape, int(at) + 1), fract(at));
}

vec3 turned(vec4 by, vec3 way) {
  return way + 2.0 * cross(by.xyz, cross(by.xyz, way) + by.w * way);
}

void posed(vec4 act, out vec3 point, out vec3 way) {
  int at = firstTexel + 2 * (int(act.x + 256.0 * act.y) * vertices + gl_VertexID);
  vec4 a = round(texel(poses, at) * 255.0), b = round(texel(poses, at + 1) * 255.0);
  point = mix(low, high, (vec3(a.xz, b.x) + 256.0 * vec3(a.yw, b.y)) / 65535.0);
  way = vec3(b.zw / 127.5 - 1.0, 0.0);
  way.z = 1.0 - abs(way.x) - abs(way.y);
  way.xy -= sign(way.xy) * max(-way.z, 0.0);
}

void placeUnit() {
  vec4 before = round(row(poseTrack, poseShape, int(frame)) * 255.0);
  vec4 after = round(row(poseTrack, poseShape, int(frame) + 1) * 255.0);
  // A birth or a death is a step. Until then, a unit goes on as it did.
  float now = before.w == after.w ? frame : floor(frame), share = fract(now);
  int earlier = max(int(frame) - 1, 0);
  earlier = round(row(poseTrack, poseShape, earlier).w * 255.0) == before.w ? earlier : int(frame);
  vec3 pointBefore, pointAfter, normalBefore, normalAfter;
  posed(before, pointBefore, normalBefore);
  posed(after, pointAfter, normalAfter);
  vec4 by = normalize(track(turnTrack, turnShape, now));
  vec3 scale = track(sizeTrack, sizeShape, now).xyz;
  vec3 point = mix(pointBefore, pointAfter, share) * scale;
  point += lead * (mix(before.z, after.z, share) / 127.0 - 1.0);
  vec3 at = track(placeTrack, placeShape, now).xyz;
  at += (at - row(placeTrack, placeShape, earlier).xyz) * (frame - now);
  unitPoint = turned(by, point) + at;
  unitNormal = turned(by, mix(normalBefore, normalAfter, share) * scale.yzx * scale.zxy);
  unitColor = track(colorTrack, colorShape, now).rgb;
}
`;

function dataTexture(bytes, { offset, type, width, height }) {
  const [Values, kind] = TYPES[type];
  const values = new Values(bytes, offset, 4 * width * height);
  const texture = new THREE.DataTexture(values, width, height, THREE.RGBAFormat, kind);
  texture.needsUpdate = true;
  return texture;
}

function animated(material, values) {
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, values);
    shader.vertexShader = shader.vertexShader
      .replace("void main() {", `${SHADER} void main() { placeUnit();`)
      .replace("#include <beginnormal_vertex>", "vec3 objectNormal = unitNormal;")
      .replace("#include <begin_vertex>", "vec3 transformed = unitPoint;");
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", "uniform float tint, glow; varying vec3 unitColor; void main() {")
      .replace("#include <color_fragment>", "$&\ndiffuseColor.rgb *= mix(vec3(1.0), unitColor, tint);")
      .replace("#include <emissivemap_fragment>", "$&\ntotalEmissiveRadiance += glow * unitColor;");
  };
  return material;
}

const uniforms = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));

export class MusterPlayer extends THREE.Group {
  /** 1 is as it was made. Below 0 it plays backward. */
  speed = 1;
  playing = true;
  /** In seconds. */
  time = 0;
  #file;
  #frame = { value: 0 };
  #tracks = {};
  #columns = [];

  /** `folder` is the address of the export. */
  static async load(folder) {
    const fetched = async (name) => {
      const answer = await fetch(`${folder}/${name}`);
      if (!answer.ok) throw new Error(`${answer.url}: ${answer.status}`);
      return answer;
    };
    const file = await (await fetched("formation.json")).json();
    if (file.version !== 1) throw new Error("This export needs another version of the player");
    const binary = async (name) => (await fetched(`${name}.bin`)).arrayBuffer();
    const bytes = await Promise.all(["model", "poses", "units"].map(binary));
    const pictures = {};
    for (const { material } of file.models.flatMap((model) => model.surfaces)) {
      for (const name of [material.picture, material.emission_picture]) {
        if (!name || pictures[name]) continue;
        pictures[name] = Object.assign(await new THREE.TextureLoader().loadAsync(`${folder}/${name}`), {
          colorSpace: THREE.SRGBColorSpace,
          flipY: false,
          wrapS: THREE.RepeatWrapping,
          wrapT: THREE.RepeatWrapping,
        });
      }
    }
    return new MusterPlayer(file, ...bytes, pictures);
  }

  constructor(file, meshes, poses, units, pictures) {
    super();
    this.#file = file;
    this.name = file.name;
    this.duration = file.duration;
    this.count = file.count;
    const shared = { poses: dataTexture(poses, file.poses) };
    for (const [name, own] of Object.entries(file.tracks)) {
      shared[`${name}Track`] = this.#tracks[name] = dataTexture(units, own);
      shared[`${name}Shape`] = [own.every, own.rows, own.columns];
    }
    for (const model of file.models) {
      model.units.forEach((unit, at) => (this.#columns[unit] = model.first_column + at));
      for (const surface of model.surfaces) this.#addSurface(model, surface, meshes, shared, pictures);
    }
  }

  #addSurface(model, surface, bytes, shared, pictures) {
    const geometry = new THREE.InstancedBufferGeometry();
    const floats = (offset, width) =>
      new THREE.BufferAttribute(new Float32Array(bytes, offset, width * surface.vertices), width);
    const zeros = new THREE.BufferAttribute(new Float32Array(3 * surface.vertices), 3);
    geometry.setAttribute("position", zeros).setAttribute("normal", zeros);
    geometry.setAttribute("uv", floats(surface.uvs, 2)).setAttribute("color", floats(surface.colors, 4));
    geometry.setIndex(
      new THREE.BufferAttribute(new Uint32Array(bytes, surface.indices, 3 * surface.triangles), 1),
    );
    geometry.instanceCount = model.units.length;
    const [low, high] = [this.#file.low, this.#file.high].map((corner) => new THREE.Vector3(...corner));
    geometry.boundingBox = new THREE.Box3(low, high);
    geometry.boundingSphere = geometry.boundingBox.getBoundingSphere(new THREE.Sphere());
    const own = surface.material;
    const values = {
      frame: this.#frame,
      ...uniforms({
        ...shared,
        firstColumn: model.first_column,
        firstTexel: model.first_texel + 2 * surface.first_vertex,
        vertices: model.vertices,
        low: model.low,
        high: model.high,
        lead: model.lead,
        tint: own.tint,
        glow: own.glow,
      }),
    };
    const material = new THREE.MeshStandardMaterial({
      name: own.name,
      color: new THREE.Color(...own.color),
      emissive: new THREE.Color(...own.emission),
      map: pictures[own.picture] ?? null,
      emissiveMap: pictures[own.emission_picture] ?? null,
      roughness: own.roughness,
      metalness: own.metallic,
      alphaTest: own.cutoff,
      vertexColors: true,
      side: THREE.DoubleSide,
    });
    const mesh = new THREE.Mesh(geometry, animated(material, values));
    mesh.customDepthMaterial = animated(new THREE.MeshDepthMaterial(), values);
    mesh.castShadow = mesh.receiveShadow = true;
    this.add(mesh);
  }

  play() {
    this.playing = true;
  }

  pause() {
    this.playing = false;
  }

  seek(seconds) {
    const { duration, frames, loop } = this.#file;
    this.time = loop
      ? THREE.MathUtils.euclideanModulo(seconds, duration)
      : THREE.MathUtils.clamp(seconds, 0, duration);
    this.#frame.value = duration ? (this.time / duration) * (frames - 1) : 0;
  }

  /** Call it before each render, with the seconds since the last. */
  update(seconds) {
    if (this.playing) this.seek(this.time + seconds * this.speed);
  }

  #row(track, row, unit) {
    const { rows, columns } = this.#file.tracks[track];
    const at = Math.min(row, rows - 1) * columns + Math.min(this.#columns[unit], columns - 1);
    return this.#tracks[track].image.data.subarray(4 * at, 4 * at + 4);
  }

  /** Where a unit now is, in the player's own space. */
  placeOf(unit) {
    const frame = this.#frame.value;
    const whole = Math.floor(frame);
    const life = (on) => this.#row("pose", Math.max(whole + on, 0), unit)[3];
    const place = (row) => new THREE.Vector3().fromArray(this.#row("place", Math.max(row, 0), unit));
    if (life(1) !== life(0)) {
      return place(whole).lerp(place(life(-1) === life(0) ? whole - 1 : whole), whole - frame);
    }
    const at = frame / this.#file.tracks.place.every;
    return place(Math.floor(at)).lerp(place(Math.floor(at) + 1), at % 1);
  }
}
