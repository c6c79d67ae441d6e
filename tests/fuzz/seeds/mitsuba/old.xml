<scene version="0.5.0"><shape type="rectangle"><bsdf type="plastic"><string name="intIOR" value="water"/><srgb name="specularReflectance" value="#80ff00"/>
<texture type="scale" name="diffuseReflectance"><texture type="bitmap"><string name="filename" value="square.pfm"/><float name="uscale" value="2"/><string name="channel" value="a"/></texture></texture></bsdf>
<emitter type="area"><blackbody name="radiance" temperature="5000K"/></emitter><animation name="toWorld"><transform time="0"/></animation></shape></scene>
