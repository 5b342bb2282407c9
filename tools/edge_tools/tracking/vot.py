"""Our tracker as the vot-toolkit runs one, over the TraX protocol: `python -m edge_tools.tracking.vot [METHOD]`."""

import sys

import cv2
import trax

import edge


def main(*method: str) -> None:
    tracker = edge.Tracker(*method)
    with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], tracker_name="edgetrack") as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            image = cv2.imread(request.image[trax.ImageChannel.COLOR].path())
            if request.type == trax.TraxStatus.INITIALIZE:
                tracker.init(image, request.objects[0][0].bounds())
            else:
                tracker.update(image)
            server.status([(trax.Rectangle.create(*tracker.box), {"confidence": tracker.confidence})])


if __name__ == "__main__":
    main(*sys.argv[1:])
