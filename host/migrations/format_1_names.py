"""The settings that format 1 had, by their stored group. Never add to them."""

NAMES = {
    "formation": (
        "unit_scale unit_radius forward whole_collection vary_scale vary_turn seed facing "
        "facing_target pitch bank turn_speed obstacles ground tilt unit_height movement loop"
    ),
    "cue": (
        "count auto_count reuse start duration easing trigger marker waypoint trigger_object "
        "trigger_distance assignment keep_within roles spare stagger stagger_order "
        "stagger_reverse lift bow offset rotation scale jitter cue_seed min_spacing coloring "
        "color color_end gradient facing"
    ),
    "behavior": (
        "weight mute solo use_range start end fade_in fade_out falloff falloff_object "
        "falloff_softness falloff_role falloff_first falloff_last falloff_share falloff_seed "
        "falloff_invert"
    ),
    "route": "turn easing level",
    "steering": "enabled max_speed acceleration arrival trade",
    "role": "count use_share share place color",
    "cue_grid": "columns spacing pivot center_last_row width depth",
    "cue_line": "spacing length",
    "cue_column": "spacing pivot files length",
    "cue_wedge": "spacing angle pivot width",
    "cue_ring": "radius spacing rings",
    "cue_circle": "radius spacing",
    "cue_custom": "points colors names",
    "cue_table": "path group",
    "cue_hex_grid": "columns spacing pivot width",
    "cue_wall": "columns spacing brick_offset width height",
    "cue_v_shape": "spacing angle pivot width",
    "cue_echelon": "spacing angle pivot length",
    "cue_arc": "radius spacing angle rows",
    "cue_spiral": "radius spacing arms gap",
    "cue_radial": "radius spacing spokes",
    "cue_phyllotaxis": "radius spacing angle",
    "cue_diamond": "radius spacing aspect filled",
    "cue_box": "spacing width depth filled",
    "cue_polygon": "radius spacing sides filled",
    "cue_star": "radius spacing tips inner filled",
    "cue_superformula": "radius spacing lobes n1 n2 n3 filled",
    "cue_poisson": "size spacing area seed",
    "cue_sphere": "radius spacing filled",
    "cue_cube": "size spacing filled",
    "cue_torus": "radius spacing thickness filled",
    "cue_helix": "radius spacing height turns strands",
    "cue_tunnel": "radius spacing length rings sides twist taper",
    "cue_text": "text size font filled align tracking leading seed",
    "cue_path": "source",
    "cue_svg": "path size filled seed",
    "cue_image": "image size by shading threshold seed",
    "cue_mesh": "source mode vertex_group align stick seed",
    "cue_recording": "path",
    "behavior_rotate": "speed axis about turn_units",
    "behavior_wave": "amplitude wavelength frequency along axis",
    "behavior_noise": "amplitude size frequency axes seed",
    "behavior_pulse": "amount frequency ripple",
    "behavior_phase_shift": "speed shift hide_returns",
    "behavior_flow": "amplitude size frequency flat seed",
    "behavior_swirl": "speed angle core axis",
    "behavior_orbit_rings": "speed outer alternate axis",
    "behavior_shuffle": "frequency share beats pause swerve seed",
    "behavior_split": "clusters amount huddle cycle frequency",
    "behavior_attract": "target strength reach",
    "behavior_bend": "angle along up sway",
    "behavior_twist": "angle axis sway",
    "behavior_taper": "amount axis sway",
    "behavior_transform": "offset rotation scale",
    "behavior_tint": "color",
    "behavior_lag": "delay who",
    "behavior_boids": ("speed separation alignment cohesion seek wander target gap sight seed"),
    "route_path": "curve start end offset laps reverse spline",
    "route_waypoints": "points timing start speed frames waits rounding repeat",
    "route_destination": "goal goal_object start speed threshold",
    "route_target": "target speed distance start",
    "route_leader": "leader distance copy_rotation",
}
