<?xml version="1.0" encoding="utf-8"?>
<!-- One of most things that the reader knows. The tests write the files that it names. -->
<scene version="3.0.0">
    <default name="spp" value="8"/>
    <integrator type="volpath"><integer name="max_depth" value="7"/></integrator>
    <sensor type="thinlens">
        <float name="fov" value="40"/>
        <float name="aperture_radius" value="0.01"/>
        <float name="focus_distance" value="9"/>
        <transform name="to_world"><lookat origin="0, -9, 2" target="0, 0, 0" up="0, 0, 1"/></transform>
        <sampler type="independent"><integer name="sample_count" value="$spp"/></sampler>
        <film type="hdrfilm"><integer name="width" value="32"/><integer name="height" value="24"/></film>
        <medium type="homogeneous"><float name="scale" value="0.01"/><phase type="hg"/></medium>
    </sensor>
    <emitter type="envmap">
        <string name="filename" value="sky.exr"/>
        <transform name="to_world"><rotate x="1" angle="30"/></transform>
    </emitter>
    <emitter type="spot"><spectrum name="intensity" value="400:1, 700:2"/></emitter>
    <texture type="bitmap" id="image">
        <string name="filename" value="image.png"/>
        <transform name="to_uv"><scale value="2"/></transform>
    </texture>
    <bsdf type="bumpmap" id="worn">
        <ref id="image"/>
        <bsdf type="blendbsdf">
            <texture type="checkerboard" name="weight"/>
            <bsdf type="roughplastic"><ref name="diffuse_reflectance" id="image"/></bsdf>
            <bsdf type="roughconductor"><string name="material" value="Au"/></bsdf>
        </bsdf>
    </bsdf>
    <shape type="shapegroup" id="pair">
        <shape type="ply"><string name="filename" value="mesh.ply"/><ref id="worn"/></shape>
        <shape type="cylinder">
            <point name="p1" x="1" y="0" z="2"/>
            <bsdf type="principled"><float name="specular" value="0.3"/><float name="sheen" value="1"/></bsdf>
        </shape>
    </shape>
    <shape type="instance">
        <ref id="pair"/>
        <transform name="to_world"><matrix value="1 0 0 2  0 1 0 0  0 0 1 0  0 0 0 1"/></transform>
    </shape>
    <shape type="rectangle">
        <boolean name="flip_normals" value="true"/>
        <transform name="to_world"><translate z="3"/></transform>
        <emitter type="area"><rgb name="radiance" value="4, 3, 2"/></emitter>
    </shape>
    <shape type="sphere">
        <bsdf type="dielectric"><string name="int_ior" value="water"/></bsdf>
        <medium type="homogeneous" name="interior"><rgb name="albedo" value="0.9"/></medium>
    </shape>
    <include filename="part.xml"/>
</scene>
