<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="knn_VVXMN_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"><metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata><organizations/><resources>
<resource identifier="knn_VVXMN" type="imsqti_xmlv1p2"><file href="quiz.xml"/></resource>
<resource identifier="knn_VVXMN_neighbors_001.svg" type="webcontent" href="knn_VVXMN/knn_VVXMN_neighbors_001.svg"><file href="knn_VVXMN/knn_VVXMN_neighbors_001.svg"/></resource>
<resource identifier="knn_VVXMN_precision_001.svg" type="webcontent" href="knn_VVXMN/knn_VVXMN_precision_001.svg"><file href="knn_VVXMN/knn_VVXMN_precision_001.svg"/></resource>
<resource identifier="knn_VVXMN_standardize_001.svg" type="webcontent" href="knn_VVXMN/knn_VVXMN_standardize_001.svg"><file href="knn_VVXMN/knn_VVXMN_standardize_001.svg"/></resource>
</resources></manifest>
