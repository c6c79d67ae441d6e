<scene version="3.0.0"><texture type="bitmap" id="t"><string name="filename" value="square.pfm"/><string name="wrap_mode" value="clamp"/></texture>
<bsdf type="mask" id="m"><ref name="opacity" id="t"/><bsdf type="twosided"><bsdf type="bumpmap"><ref id="t"/><bsdf type="principled"><float name="eta" value="1.2"/></bsdf></bsdf>
<bsdf type="blendbsdf"><texture type="checkerboard" name="weight"><ref name="color0" id="t"/></texture><bsdf type="roughconductor"><string name="material" value="Au"/><float name="alpha_u" value="0.2"/></bsdf><bsdf type="normalmap"><ref id="t"/><bsdf type="null"/></bsdf></bsdf></bsdf></bsdf>
<shape type="shapegroup" id="g"><shape type="cube"><ref id="m"/></shape><shape type="cylinder"><point name="p1" value="1,1,0"/></shape></shape>
<shape type="instance"><ref id="g"/></shape><alias id="m" as="n"/>
<shape type="obj"><string name="filename" value="triangle.obj"/><transform name="to_world"><scale x="-1"/></transform><ref id="n"/><emitter type="area"><rgb name="radiance" value="1,2,3"/></emitter></shape>
<shape type="sphere"><ref id="later"/><medium type="homogeneous" name="interior"><float name="albedo" value="0.5"/><phase type="hg"/></medium></shape><bsdf type="roughdielectric" id="later"/>
</scene>
