<scene version="3.0.0"><default name="n" value="4"/><path value="."/><include filename="part.xml"/>
<integrator type="aov"><integrator type="path"><integer name="max_depth" value="$n"/><boolean name="hide_emitters" value="true"/></integrator></integrator>
<sensor type="thinlens"><string name="focal_length" value="35mm"/><float name="aperture_radius" value="0.1"/>
<transform name="to_world"><lookat origin="0,0,4" target="0,0,0" up="0,1,0"/><rotate y="1" angle="9"/><translate value="1"/></transform>
<film type="hdrfilm"><integer name="width" value="9"/><integer name="crop_width" value="4"/><rfilter type="gaussian"/></film>
<sampler type="independent"><integer name="sample_count" value="$n"/></sampler></sensor>
<sensor type="orthographic"><transform name="to_world"><matrix value="1 0 0 0 0 2 0 0 0 0 1 0 0 0 0 1"/></transform></sensor>
<emitter type="envmap"><string name="filename" value="square.pfm"/></emitter>
<emitter type="spot"><spectrum name="intensity" value="400:1, 700:2"/><float name="cutoff_angle" value="30"/></emitter>
<emitter type="point"><point name="position" x="1" y="2" z="3"/><spectrum name="intensity" filename="ramp.spd"/></emitter>
<emitter type="directional"><spectrum name="irradiance" type="regular"><string name="values" value="1,2"/><float name="wavelength_max" value="700"/></spectrum></emitter>
</scene>
